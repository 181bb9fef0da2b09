# Histogram of message times, within hosts and between them.
#
# In a folder that `p2pbench plot` wrote:  gnuplot histogram.gp
# For PNG in place of SVG:                 gnuplot -e 'png = 1' histogram.gp

name = 'histogram'
load 'style.gp'

set title 'Message times'
set xlabel 'time of a message, from due to completed'
set ylabel 'messages'

# An empty bin lies below the logarithmic axis.
bar(side, kind) = (count = pick(side, kind, 'messages'), count == 0 ? 1e-3 : count)

plot for [s = 1:sides] table \
         using 'from_ns':(bar(s, 'within')):'from_ns':'to_ns':(1e-3):(bar(s, 'within')) \
         with boxxyerror fillstyle transparent solid 0.45 noborder fillcolor rgb colour(s) \
         title within[s] ? route_title(s, 'within a host') : '', \
     for [s = 1:sides] table using 'from_ns':(bar(s, 'between')) \
         with steps linewidth 1.5 dashtype s linecolor rgb between_colour(s) \
         title between[s] ? route_title(s, 'between hosts') : ''
