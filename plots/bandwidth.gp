# Bandwidth against size, one line for each run.
#
# In a folder that `p2pbench plot` wrote:  gnuplot bandwidth.gp
# For PNG in place of SVG:                 gnuplot -e 'png = 1' bandwidth.gp

name = 'bandwidth'
measure = 'bandwidth_mb_s'
load 'style.gp'

set title 'Bandwidth against size'
set xlabel 'message size'
set ylabel 'bandwidth'

plot for [s = 1:sides] table using 'x':(pick(s, 'run', 'bandwidth_mb_s')) \
    with linespoints linewidth 1.5 dashtype s pointtype shape(s) pointsize 1.2 * mark_size(s) \
    pointinterval 1 + sizes / 40 linecolor rgb colour(s) title side_name[s]
