#!/bin/sh
# Compiles one file for the workflow that tests the action, and prints `compiled` or `reused`.
set -eu
mkdir -p build/large-file
cd build/large-file

# Only a file with over 2 MB of preprocessed text goes to the remote store. Each run has a file of its own.
printf 'long run = %s, size = sizeof "%s";\n' "$GITHUB_RUN_ID" "$(head -c 2100000 /dev/zero | tr '\0' x)" >large.c

# Only a real compile gives the assembler an object to write.
cat >as <<'END'
#!/bin/sh
case "$*" in *large.o*) echo compiled >outcome ;; esac
exec as "$@"
END
chmod +x as

echo reused >outcome
gcc -B. -c large.c -o large.o
nm large.o | grep -q ' D run$'
cat outcome
