# shellcheck shell=sh
# A stand-in for pytest, which repeats a real run's failures.
[ "$1" = 1 ] || exit 0
git init -q
mkdir bin
cat >bin/pytest <<END
#!/bin/sh
[ "\$1" = --junitxml ] && cp '$REPOSITORY/fixtures/harness/junit/current/junit.xml' "\$2"
exit 1
END
chmod +x bin/pytest
