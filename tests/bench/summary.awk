# Reads a figure a line, each from its own launch, and prints their mean with Student's 95 %
# interval and a verdict against `target`. A ratio has no `unit`. Figures are averaged in logs,
# unless they are `differences`, which may be negative.

function student(freedom,    table) {
    split("12.706 4.303 3.182 2.776 2.571 2.447 2.365 2.306 2.262 2.228", table)
    return freedom <= 10 ? table[freedom] : 1.96 + 2.37 / freedom + 3.1 / freedom ^ 2
}

function shown(value) {
    return unit ? sprintf(value < 1000 ? "%.3g" : "%.0f", value) : sprintf("%.3f", value)
}

function restored(value) {
    return differences ? value : exp(value)
}

function verdict(low, high) {
    return high <= target + 0 ? "met" : low > target + 0 ? "MISSED" : "not resolved"
}

NF { values[++count] = differences ? $1 : log($1); sum += values[count] }

END {
    if (!count) {
        printf "  %-46s no figure\n", title
        exit 1
    }
    mean = sum / count
    for (i = 1; i <= count; i++)
        squares += (values[i] - mean) ^ 2
    margin = count > 1 ? student(count - 1) * sqrt(squares / (count - 1) / count) : 0
    low = restored(mean - margin)
    high = restored(mean + margin)
    printf "  %-46s %7s %-3s %-22s", title, shown(restored(mean)), unit,
           (count > 1 ? "[" shown(low) ", " shown(high) "]" : "(one run)")
    if (target != "")
        printf " target %s: %s", target, verdict(low, high)
    print ""
}
