# Reads an uncompressed callgrind profile, and prints three counts for the functions of `program`
# itself: instructions in files that match `timed`, reads of the clock there, and all instructions.
# The line after "calls=" is the cost of the callee, which keeps MPI and its polling out.

/^ob=/ { own = index($0, program) }
/^fl=/ { in_loop = $0 ~ timed }
/^cfn=/ { reads_clock = /clock_gettime/ }
/^calls=/ {
    if (own && in_loop && reads_clock)
        reads += substr($1, 7)
    getline
    next
}
own && /^[0-9]/ { all += $2; loop += in_loop * $2 }
END { printf "%.0f %.0f %.0f\n", loop, reads, all }
