#!/bin/bash
# usage: leaves.sh PROGRAM HOW...
# Each run of exit.c must print its one line and nothing else, and end with its own status.
program=$1
shift
for how in "$@"; do
  said=$("$program" "$how" 2>&1)
  status=$?
  if [[ $status != 7 || $said != leaving ]]; then
    printf '%s: status %s, after:\n%s\n' "$how" "$status" "$said"
    exit 1
  fi
done
