# Reads rows of a size and a figure, from several launches. Takes each size's standard deviation
# between launches, and prints the median of those as a percentage.

{
    value = log($2)
    step = value - mean[$1]
    mean[$1] += step / ++launches[$1]
    squares[$1] += step * (value - mean[$1])
}

END {
    for (size in launches)
        deviations[++count] = sqrt(squares[size] / (launches[size] - 1))
    printf "%.1f %%", 100 * median(deviations, count)
}
