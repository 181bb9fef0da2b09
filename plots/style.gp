# What all plots share. Each script sets `name`, and perhaps `width` and `height`, then loads this.
#
# It reads data/NAME.axes for the ranges and ticks, and data/sides.tsv for the legend. Labels and
# host names come only from tables, so they are never taken for commands.

if (!exists('png'))    { png = 0 }
if (!exists('width'))  { width = 960 }
if (!exists('height')) { height = 540 }

set encoding utf8
if (png) {
    set terminal pngcairo size width, height noenhanced font 'sans-serif,13' fontscale 0.75
} else {
    set terminal svg size width, height noenhanced font 'sans-serif,13' background 'white'
}
set output name . (png ? '.png' : '.svg')

set datafile separator tab
set datafile columnheaders
table = 'data/' . name . '.tsv'

if (exists('run')) {
    load 'saved_run.gp'
} else {
    stats 'data/sides.tsv' using 'side' nooutput
    sides = int(STATS_max)
    array side_name[sides]
    array side_trials[sides]
    array side_stalls[sides]
    stats 'data/sides.tsv' using (s = int(column('side')), side_name[s] = strcol('name'), \
        side_trials[s] = column('trials'), side_stalls[s] = column('stalls'), s) nooutput
    load 'data/' . name . '.axes'
}

# Okabe and Ito's colours, which people with any common colour blindness tell apart. Whatever
# differs in colour also differs in shape.
blue = 0x0072b2; orange = 0xe69f00; green = 0x009e73; purple = 0xcc79a7
sky = 0x56b4e9; vermilion = 0xd55e00; black = 0x1c1c1c; grey = 0x808080
array colours[6] = [blue, orange, green, purple, sky, black]
array shapes[5] = [7, 9, 5, 13, 11]
colour(side) = colours[(side - 1) % |colours| + 1]
shape(side) = shapes[(side - 1) % |shapes| + 1]
faint(rgb) = 0x90000000 + rgb

# One side's stalls are crosses. Those of several sides are each side's own shape, large and open.
stall_colour(side) = sides == 1 ? vermilion : colour(side)
stall_shape(side) = sides == 1 ? 2 : shape(side) - 1
stall_title(side) = side_stalls[side] == 0 ? '' : \
    sprintf('%.0f of %.0f trials stalled', side_stalls[side], side_trials[side])

# A row's value in a column if the row is of this side and kind; gnuplot passes over the others.
pick(side, kind, heading) = column('side') == side && strcol('kind') eq kind ? column(heading) : NaN

set border 3 linecolor rgb grey
set tics nomirror out scale 0.5 textcolor rgb black
set grid linetype 1 linecolor rgb '#e4e4e4'
set key below Left reverse samplen 2
set title font ',16'
