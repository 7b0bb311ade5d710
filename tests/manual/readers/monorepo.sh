# shellcheck shell=sh
# Two stand-in models.
[ "$1" = 1 ] || exit 0
git init -q
for model in ranker tagger; do
  mkdir -p models/$model
  echo 'open("results.json", "w").write("""{"accuracy": 0.75}""")' >models/$model/eval.py
done
