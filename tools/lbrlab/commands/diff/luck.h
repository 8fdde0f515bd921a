/* How much a row's part of the cycles owes to the luck of where the samples fell. */
#ifndef COMMANDS_DIFF_LUCK_H
#define COMMANDS_DIFF_LUCK_H

/* Sums over the samples, each of which has a part and a whole. Zero is empty. */
struct luck {
    double parts, squares, products; /* the last of each part and its whole */
};

void luck_add(struct luck *luck, double part, double whole);

/*
 * Half the 95% interval of the parts' share of the wholes, as a fraction of that share. `wholes` has had every sample's
 * whole as its part; `luck` may have skipped the samples in which it had nothing.
 */
double luck_margin(const struct luck *luck, const struct luck *wholes);

#endif
