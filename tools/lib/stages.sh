# shellcheck shell=bash
# Runs the parts of a long check, some side by side, and times each. A stage that fails stops no other.

stage_logs=$(mktemp -d)
trap 'rm -rf "$stage_logs"' EXIT
stage_names=()

# The subshell counts only this stage's processor time. As in any condition, `set -e` is off in the command.
run_stage() (
  TIMEFORMAT='%0R %0U %0S'
  { time { ("${@:2}") 2>&3 3>&-; }; } 3>&2 2>"$stage_logs/$1.time" && touch "$stage_logs/$1.passed"
)

# stage NAME COMMAND...
stage() {
  stage_names+=("$1")
  echo "== $1"
  run_stage "$@" || true
}

# stage_beside NAME COMMAND...: it gets only the processor time that the other stages leave, so it cannot slow
# a test that waits on a clock. Its output is held back until the end.
stage_beside() {
  stage_names+=("$1")
  (
    # A background job would otherwise ignore Ctrl-C.
    trap - INT QUIT
    renice -n 19 -p "$(exec sh -c 'echo $PPID')" >/dev/null || true
    run_stage "$@" || true
  ) >"$stage_logs/$1.log" 2>&1 &
}

stage_passed() { [[ -f $stage_logs/$1.passed ]]; }

# Waits for every stage, prints the times, and fails if any stage did.
finish_stages() {
  local name wall user system verdict status=0
  wait
  for name in "${stage_names[@]}"; do
    if [[ -f $stage_logs/$name.log ]]; then echo "== $name" && cat "$stage_logs/$name.log"; fi
  done
  printf '\n%-14s %8s %10s\n' stage wall processor
  for name in "${stage_names[@]}"; do
    read -r wall user system < <(tail -n 1 "$stage_logs/$name.time")
    if stage_passed "$name"; then verdict=passed; else verdict=FAILED status=1; fi
    printf '%-14s %6d s %8d s  %s\n' "$name" "$wall" $((user + system)) "$verdict"
  done
  return "$status"
}
