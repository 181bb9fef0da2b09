#!/usr/bin/env bats
# The closing line of `make test` must not hide a failure.

load common

# Counts a test program that prints these lines and ends with this status.
tally() {
    cd "$ROOT" || return
    # shellcheck disable=SC2016
    bash -c 'source tests/suite.bash
             program() { printf "%s\n" "${@:2}"; return "$1"; }
             count suite program "$@"
             finish' - "$@"
}

@test "passes and both spellings of a skip are counted" {
    run -0 tally 0 1..3 'ok 1 a' 'ok 2 b # skip no GPU' 'not ok 3 # SKIP c'
    [[ ${lines[-1]} == '1 passed, 0 failed, 2 skipped' ]]
}

@test "a failed test is counted once and named at the end" {
    run -1 tally 1 1..2 'ok 1 a' 'not ok 2 b'
    [[ ${lines[-2]} == 'FAILED suite: 2 b' && ${lines[-1]} == '1 passed, 1 failed, 0 skipped' ]]
}

@test "the tests that a crash cut off have failed" {
    run -1 tally 139 1..3 'ok 1 a'
    [[ ${lines[-1]} == '1 passed, 2 failed, 0 skipped' ]]
}

@test "a program that fails after its tests, or runs none, has failed" {
    run -1 tally 1 1..1 'ok 1 a'
    [[ ${lines[-1]} == '1 passed, 1 failed, 0 skipped' ]]
    run -1 tally 0
    [[ ${lines[-1]} == '0 passed, 1 failed, 0 skipped' ]]
}
