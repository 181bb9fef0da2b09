# The median of values[1..count], which end up sorted.
function median(values, count,    i, j, value) {
    for (i = 2; i <= count; i++) {
        value = values[i]
        for (j = i; j > 1 && values[j - 1] > value; j--)
            values[j] = values[j - 1]
        values[j] = value
    }
    return (values[int((count + 1) / 2)] + values[int(count / 2) + 1]) / 2
}
