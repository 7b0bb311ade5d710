# shellcheck shell=sh
# A stand-in project, with a commit that lost five points since v1.4.
[ "$1" = 1 ] || exit 0
git init -q
echo 'suites: [{name: qa, run: sh eval.sh, results: results.jsonl, baseline: baseline.json}]' >gpu-ci.config.yml
cat >eval.sh <<'END'
read -r skill <skill
for id in $(seq 200); do echo "{\"id\": $id, \"accuracy\": $((id <= skill))}"; done >results.jsonl
END
echo 150 >skill
sh eval.sh
gpu-ci baseline
rm results.jsonl
git add .
git commit -m Release
git tag v1.4
git commit --allow-empty -m Tidy
echo 140 >skill
git commit -am 'Round the weights'
git commit --allow-empty -m 'Tidy again'
