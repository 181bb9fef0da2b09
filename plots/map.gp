# Draws the square of cells for the maps. They set `shown`, the column that colours it, and load
# this last.

set size ratio -1
set border 15
unset grid
set xrange [-0.5:groups - 0.5]
set yrange [groups - 0.5:-0.5]
label_font = narrow ? ',10' : groups > 40 ? ',9' : groups > 24 ? ',11' : ',13'
set xtics () scale 0 rotate by 90 right font label_font
set ytics () scale 0 font label_font

# A phone has room for some of the labels, and for the end of each.
label_step = narrow ? 1 + (groups - 1) / 16 : 1
ending(text) = strlen(text) > 13 ? '…' . text[strlen(text) - 11:*] : text
label(_) = narrow ? ending(strcol('label')) : strcol('label')
if (narrow) {
    set lmargin at screen 0.28; set rmargin at screen 0.8
    set tmargin at screen 0.87; set bmargin at screen 0.35
}

# From light to dark, so that it reads the same without colour.
set palette defined (0 '#fbf0b2', 1 '#a5d6a7', 2 '#3aa6b9', 3 '#2b5ca8', 4 '#14154d')

is(kind) = strcol('kind') eq kind
is_label(_) = is('label') || is('next-host') || is('switch')
edge(_) = is('next-host') ? column('row') - 0.5 : NaN
slow(_) = is('slow') ? column('row') : NaN
dot = groups > (narrow ? 12 : 24) ? 0.5 : 1.2

plot table using 'column':(is_label(0) ? NaN : column('row')):(0.5):(0.5):(column(shown)) \
         with boxxyerror fillstyle solid border fillcolor palette z notitle, \
     table every label_step::::groups - 1 \
         using 'column':'row':xticlabels(label(0)):yticlabels(label(0)) \
         with points pointtype -1 notitle, \
     table using (edge(0)):(-0.5):(0):(groups) with vectors nohead linecolor rgb faint(grey) notitle, \
     table using (-0.5):(edge(0)):(groups):(0) with vectors nohead linecolor rgb faint(grey) notitle, \
     table using 'column':(slow(0)) with points pointtype 7 pointsize dot linecolor rgb 'white' notitle, \
     table using 'column':(slow(0)) with points pointtype 6 pointsize dot linecolor rgb black notitle
