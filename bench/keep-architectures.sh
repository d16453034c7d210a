#!/usr/bin/env bash
# keep-architectures.sh 80,90 COMMAND...
# Runs the command without the `-gencode` options for other architectures.
set -eu
kept=",$1,"
shift
command=()
while (($#)); do
  if [[ $1 == -gencode && $kept != *",${2##*_},"* ]]; then
    shift 2
  else
    command+=("$1")
    shift
  fi
done
exec "${command[@]}"
