# Turns rows of figure, bytes and value into a table. Ratios are of time: p2pbench's over the bare
# loop's.

function typical(figure, bytes,    i, values) {
    for (i = 1; i <= launches[figure, bytes]; i++)
        values[i] = seen[figure, bytes, i]
    return median(values, launches[figure, bytes])
}

function ratio(figure, above, below) {
    if (!above || !below)
        return "-"
    ratios[figure]++
    logs[figure] += log(above / below)
    met[figure] += above / below <= target
    return sprintf("%.3f", above / below)
}

function conclude(figure) {
    if (ratios[figure])
        printf "%s: geometric mean ratio %.3f; at most %s at %d of %d sizes\n", figure,
               exp(logs[figure] / ratios[figure]), target, met[figure], ratios[figure]
}

{ seen[$1, $2, ++launches[$1, $2]] = $3 + 0 }
$1 == "copy" && launches[$1, $2] == 1 { sizes[++count] = $2 }

END {
    if (!count)
        exit 1
    layout = "%10s %11s %10s %6s %13s %12s %6s %12s\n"
    printf layout, "bytes", "latency us", "bare us", "ratio", "MB/s", "bare MB/s", "ratio", "copy MB/s"
    for (row = 1; row <= count; row++) {
        bytes = sizes[row]
        latency = typical("latency", bytes)
        bare_latency = typical("bare-latency", bytes)
        rate = typical("bandwidth", bytes)
        bare_rate = typical("bare-bandwidth", bytes)
        printf "%10s %11.2f %10.2f %6s %13.3f %12.3f %6s %12.1f\n", bytes, latency, bare_latency,
               ratio("latency", latency, bare_latency), rate, bare_rate,
               ratio("bandwidth", bare_rate, rate), typical("copy", bytes)
    }
    conclude("latency")
    conclude("bandwidth")
    printf "Medians of %d launches each.\n", launches["copy", sizes[1]]
}
