# Reads rows of a size and a figure, from one sweep after another. For each two sweeps, prints the
# standard deviation between them as a percentage: the root of its mean square over the sizes.

$1 <= size { sweep++ }
{ size = $1 }
sweep % 2 == 0 { first[size] = $2; next }
{ squares[sweep] += log($2 / first[size]) ^ 2 / 2; sizes[sweep]++ }

END {
    for (each = 1; each <= sweep; each += 2)
        print 100 * sqrt(squares[each] / sizes[each])
}
