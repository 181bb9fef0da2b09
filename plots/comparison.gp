# The second side's time over the first's, with the interval and the verdict of `compare`.
#
# In a folder that `p2pbench plot` wrote:  gnuplot comparison.gp
# For PNG in place of SVG:                 gnuplot -e 'png = 1' comparison.gp

name = 'comparison'
load 'style.gp'
unmarked = 1
load 'switches.gp'

set title side_name[2] . (narrow ? "\n" : ' ') . 'against ' . side_name[1]
set xlabel 'message size'
set ylabel 'ratio of mean times'
set object rectangle from graph 0, first 1 / (1 + threshold) to graph 1, first 1 + threshold \
    fillstyle solid noborder fillcolor rgb '#ececec' behind
set arrow from graph 0, first 1 to graph 1, first 1 nohead linecolor rgb grey

# A bar that runs off the axis ends in an arrow.
set clip two
beyond(end, edge) = (column(end) - edge) * (edge - column('ratio')) > 0 ? edge : NaN

is(verdict) = strcol('verdict') eq verdict
dense = sizes > 60
size = dense ? 0.4 : 0.8
plot table using 'x':'low':(0):(column('high') - column('low')) \
         with vectors nohead linewidth dense ? 0.5 : 1.5 linecolor rgb grey notitle, \
     table using 'x':(beyond('high', top)) with points pointtype 9 pointsize size linecolor rgb grey notitle, \
     table using 'x':(beyond('low', bottom)) with points pointtype 11 pointsize size linecolor rgb grey notitle, \
     table using 'x':(is('faster') || is('slower') ? column('ratio') : NaN) \
         with points pointtype 7 pointsize size linecolor rgb black title intervals ? 'differs' : '', \
     table using 'x':(is('same') ? column('ratio') : NaN) \
         with points pointtype 5 pointsize size linecolor rgb blue title intervals ? 'same' : '', \
     table using 'x':(is('inconclusive') ? column('ratio') : NaN) \
         with points pointtype 6 pointsize size linecolor rgb black \
         title intervals ? 'inconclusive' : 'too few launches for an interval', \
     NaN with lines linewidth 1.5 linecolor rgb grey \
         title intervals ? sprintf('%g %% interval', confidence) : '', \
     NaN with lines linewidth 8 linecolor rgb '#ececec' title sprintf('within %g %%', 100 * threshold), \
     NaN with lines dashtype 3 linecolor rgb black title switch_title
