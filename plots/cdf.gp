# Cumulative distribution of message times, within hosts and between them.
#
# In a folder that `p2pbench plot` wrote:  gnuplot cdf.gp
# For PNG in place of SVG:                 gnuplot -e 'png = 1' cdf.gp

name = 'cdf'
load 'style.gp'

set title 'Message times, cumulative'
set xlabel 'time of a message, from due to completed'
set ylabel 'messages that took no longer'
set yrange [0:102]
set ytics 10 format '%g %%'

plot for [s = 1:sides] table using 'to_ns':(pick(s, 'within', 'percent_so_far')) \
         with linespoints linewidth 2 dashtype 2 pointtype shape(s) - 1 pointinterval 16 \
         linecolor rgb colour(s) \
         title within[s] ? route_title(s, 'within a host') : '', \
     for [s = 1:sides] table using 'to_ns':(pick(s, 'between', 'percent_so_far')) \
         with linespoints linewidth 2 pointtype shape(s) pointinterval 16 \
         linecolor rgb between_colour(s) \
         title between[s] ? route_title(s, 'between hosts') : ''
