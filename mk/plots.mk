# The assembler copies the gnuplot scripts into this object, and -MMD does not see it do that.
$(BUILD)/common/report/plot/gnuplot.o: $(wildcard plots/*.gp)
