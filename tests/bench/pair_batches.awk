# Reads the log of interleave.so, then the run's trials.tsv, and pairs each turn of the bare loop
# with the batch before it, mean with mean. Prints three medians over the pairs: ratio, difference
# and bare time. A pause of the machine spoils one pair, either way, and does not move a median.

NR == FNR { start[++turns] = $1; middle[turns] = ($1 + $2) / 2; trials = $3; bare[turns] = $4; next }
FNR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
{ last_end = $at["end_ns"] }
!$at["warmup"] && $at["experiment"] == "-" { end[++rows] = last_end; time[rows] = $at["time_ns"] }

function fail(why) {
    print "bench: " why >"/dev/stderr"
    exit 1
}

END {
    # The run's clock has its own zero, but the last turn began as the last trial ended.
    zero = start[turns] - last_end
    for (turn = row = 1; turn <= turns; turn++) {
        for (sum = count = 0; row <= rows && end[row] + zero < middle[turn]; count++)
            sum += time[row++]
        if (count > trials + 1)
            fail("interleave.so has missed the end of a batch")
        if (2 * count < trials)
            continue
        ratios[++pairs] = sum / count / bare[turn]
        differences[pairs] = sum / count - bare[turn]
        yardsticks[pairs] = bare[turn]
    }
    if (!pairs)
        fail("no batch was long enough to pair with the bare loop")
    print median(ratios, pairs), median(differences, pairs), median(yardsticks, pairs)
}
