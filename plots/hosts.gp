# Each pair of hosts in a health run, against the typical pair. A dot marks one that is slow.
#
# In a folder that `p2pbench plot` wrote:  gnuplot hosts.gp
# For PNG in place of SVG:                 gnuplot -e 'png = 1' hosts.gp

name = 'hosts'
load 'style.gp'

set title gauge . ', against the typical pair'
set xlabel 'receiving host'
set ylabel 'sending host'

# The names of the leaf switches stand above their hosts.
if (exists('leaves') && !narrow) {
    array leaf_name[leaves]
    array leaf_x[leaves]
    leaf = 0
    stats table using (strcol('kind') eq 'switch' ? \
        (leaf = leaf + 1, leaf_name[leaf] = strcol('label'), leaf_x[leaf] = column('column')) : 0) nooutput
    set x2label ' '
    do for [leaf = 1:leaves] {
        set label leaf_name[leaf] at first leaf_x[leaf], graph 1 offset 0, 0.8 center font ',12'
    }
}

shown = 'max_ratio'
load 'map.gp'
