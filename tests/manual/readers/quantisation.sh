# shellcheck shell=sh
# A stand-in for the script, whose model is a file that holds how far it errs on each token.
mkdir bin
ln -s "$(command -v python3)" bin/python
seq 50 >texts.txt
echo 0 >fp32
echo 0.07 >int8
echo 1 >int4
cat >write_logprobs.py <<'END'
import json, sys
model, texts, results = sys.argv[1:]
error = float(open(model).read())
with open(results, "w") as rows:
    for text in open(texts):
        print(json.dumps({"id": text.strip(), "logprobs": [-7 - error, -2 + error]}), file=rows)
END
