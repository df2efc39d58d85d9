"""Each word's top 20 by cosine, which is all that this library ranks by. INPUT OUTPUT [words|en]

It has no minimum for pairs. Its raw arrays are saved only so that they can be checked.
"""

import gzip
import os
import pickle
import sys

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sparse_dot_topn import sp_matmul_topn

source, output, *method = sys.argv[1:]
reading = (
    {"stop_words": "english" if method == ["en"] else None}
    if method
    else {"analyzer": lambda line: line.rstrip("\n").split(",")}
)
vectorizer = CountVectorizer(**reading, binary=True, min_df=3, dtype=np.float32)
with (gzip.open if source.endswith(".gz") else open)(source, "rt", encoding="utf-8") as lines:
    words = normalize(vectorizer.fit_transform(lines).T.tocsr())
best = sp_matmul_topn(words, words.T.tocsr(), top_n=21, sort=True, n_threads=os.cpu_count())
with open(output, "wb") as file:
    pickle.dump((vectorizer.get_feature_names_out().tolist(), best), file)
