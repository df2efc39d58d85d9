"""The plain loop that cuts Japanese lines into content words, and counts nothing. INPUT"""

import sys

import sudachipy

CONTENT = {"名詞", "動詞", "形容詞", "形状詞"}
tokenizer = sudachipy.Dictionary().tokenizer(mode="C")
count = 0
with open(sys.argv[1], encoding="utf-8") as lines:
    for line in lines:
        for start in range(0, len(line), 10_000):  # it takes 49,149 bytes
            found = tokenizer.tokenize(line[start : start + 10_000])
            count += len([m.normalized_form() for m in found if m.part_of_speech()[0] in CONTENT])
print(count)
