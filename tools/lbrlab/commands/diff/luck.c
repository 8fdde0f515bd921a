#include "tools/lbrlab/commands/diff/luck.h"

#include <math.h>

void luck_add(struct luck *luck, double part, double whole)
{
    luck->parts += part;
    luck->squares += part * part;
    luck->products += part * whole;
}

/* The variance of a ratio's estimate goes by the sum of (part - share * whole) squared. */
double luck_margin(const struct luck *luck, const struct luck *wholes)
{
    if (luck->parts <= 0 || wholes->parts <= 0)
        return 0;

    const double share = luck->parts / wholes->parts;
    const double scatter = luck->squares - 2 * share * luck->products + share * share * wholes->squares;

    return 1.96 * sqrt(fmax(scatter, 0)) / luck->parts;
}
