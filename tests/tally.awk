# Passes one test program's TAP output through, and appends "passed failed skipped" to the file
# `totals`. The last line of input is "# exit status N". Tests that were announced but never
# reported have failed, and so has a program that fails, or ends, without naming a test.

/^# exit status [0-9]+$/ { status = $4; next }
{ print; fflush() }
/^1\.\.[0-9]+/ { planned += substr($1, 4) }
/^(not )?ok [0-9]+ (.* )?# (skip|SKIP)/ { skipped++; next }
/^ok [0-9]/ { passed++ }
/^not ok [0-9]/ { failed++; print "FAILED " suite ": " substr($0, 8) >>failures }

END {
    lost = planned - passed - failed - skipped
    if (lost <= 0)
        lost = !failed && (status != 0 || passed + skipped == 0)
    if (lost)
        print "FAILED " suite ": ended early or badly, with status " status >>failures
    print passed + 0, failed + lost, skipped + 0 >>totals
}
