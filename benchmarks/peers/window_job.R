# Counts in a window of 5, by quanteda or text2vec. It prints the number of pairs that occur 3 times
# or more, and their sum; it neither scores nor writes them.  LIBRARY INPUT
given <- commandArgs(trailingOnly = TRUE)
lines <- strsplit(readLines(given[2]), ",", fixed = TRUE)
if (given[1] == "quanteda") {
  quanteda::quanteda_options(threads = parallel::detectCores())
  counts <- quanteda::fcm(quanteda::as.tokens(lines), context = "window", window = 5, tri = TRUE)
} else {
  words <- text2vec::itoken(lines, progressbar = FALSE)
  vectorizer <- text2vec::vocab_vectorizer(text2vec::create_vocabulary(words))
  counts <- text2vec::create_tcm(words, vectorizer, skip_grams_window = 5L, weights = rep(1, 5))
}
counts <- methods::as(counts, "TsparseMatrix")
frequent <- counts@x[counts@i != counts@j & counts@x >= 3]
cat(length(frequent), format(sum(frequent), scientific = FALSE), "\n")
