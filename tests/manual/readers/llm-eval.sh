# shellcheck shell=sh
case $1 in
1)
  mkdir bin model
  cp "$REPOSITORY/tests/manual/readers/lm_eval.py" bin/lm_eval
  echo 150 >model/skill
  ;;
2) echo 140 >model/skill ;;
3) git init -q ;;
esac
