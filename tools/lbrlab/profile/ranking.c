#include "tools/lbrlab/profile/ranking.h"

#include <sys/param.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/key_map.h"

enum { BLOCKS_AT_ONCE = 4096 };

/* A branch or a group, with what it is ranked by. */
struct contender {
    double first, second;
    size_t order; /* of the flow */
    const void *item;
};

static int compare_weights(double left, double right)
{
    return (left < right) - (left > right);
}

static int compare_contenders(const void *left_item, const void *right_item)
{
    const struct contender *left = left_item, *right = right_item;

    if (left->first != right->first)
        return compare_weights(left->first, right->first);
    return left->second != right->second ? compare_weights(left->second, right->second)
                                         : compare_numbers(left->order, right->order);
}

static void enter(struct contender *contenders, size_t *count, enum rank_order order, const void *item,
                  const struct flow_weights *weights, uint64_t period)
{
    const double missed = weights->taken[MISPREDICTED], taken = total_weight(weights);
    const double firsts[] = {[RANK_TAKEN] = taken,
                             [RANK_MISPREDICTS] = missed,
                             [RANK_LOST] = weights->lost,
                             [RANK_CYCLES] = weights->cycles,
                             [RANK_SAMPLES] = (double)period};

    if (missed == 0 && (order == RANK_MISPREDICTS || order == RANK_LOST))
        return;
    contenders[*count] = (struct contender){
        .first = firsts[order], .second = order == RANK_LOST ? missed : taken, .order = *count, .item = item};
    ++*count;
}

static bool is_wanted(const struct flow_branch *branch, const struct rank_request *request)
{
    return request->symbol == NULL || symbol_is_named(branch->from.symbol, request->symbol) ||
           (request->grouping <= GROUP_SYMBOLS && symbol_is_named(branch->to.symbol, request->symbol));
}

static struct ranking rank_each(const struct flow *flow, const struct rank_request *request)
{
    struct contender *contenders = allocate(flow->branch_count, sizeof *contenders);
    struct ranking ranking = {0};

    for (size_t i = 0; i < flow->branch_count; i++) {
        if (is_wanted(flow->branches[i], request))
            enter(contenders, &ranking.total, request->order, &flow->branches[i], &flow->branches[i]->weights, 0);
    }
    ranking.count = sort_first(contenders, ranking.total, sizeof *contenders, request->most, compare_contenders);
    ranking.groups = allocate(ranking.count, sizeof *ranking.groups);
    for (size_t i = 0; i < ranking.count; i++) {
        const struct flow_branch **branch = (const struct flow_branch **)(uintptr_t)contenders[i].item;

        ranking.groups[i] = (struct branch_group){.from = (*branch)->from,
                                                  .to = (*branch)->to,
                                                  .weights = (*branch)->weights,
                                                  .branches = branch,
                                                  .branch_count = 1};
    }
    free(contenders);
    return ranking;
}

static struct place shared_part(struct place place, enum grouping grouping)
{
    if (grouping == GROUP_OBJECT || (grouping == GROUP_FUNCTION && place.symbol == NULL))
        return (struct place){.object = place.object};
    if (grouping != GROUP_INDIRECT_SITE && place.symbol != NULL)
        place.address = place.symbol->start;
    return place;
}

/* Neighbours are mostly of one group, so `latest` spares the look-up. */
static struct branch_group *group_of(struct key_map *groups, struct branch_group *latest, enum grouping grouping,
                                     const struct place *from, const struct place *to)
{
    const struct place key[] = {shared_part(*from, grouping),
                                grouping == GROUP_SYMBOLS ? shared_part(*to, grouping) : (struct place){0}};

    return latest != NULL && memcmp(latest, key, sizeof key) == 0 ? latest : key_map_get(groups, key, NULL);
}

/* Without its code, a branch that has several targets is an indirect one or a return. */
static bool may_be_indirect(const struct flow *flow, size_t index)
{
    const enum lbrlab_class kind = flow->branches[index]->branch_class;

    return kind == LBRLAB_IND || kind == LBRLAB_IND_CALL ||
           (kind == LBRLAB_UNKNOWN &&
            (flow_shares_from(flow, index, index + 1) || (index > 0 && flow_shares_from(flow, index, index - 1))));
}

/* Returns the array that the groups' branches lie in. */
static const struct flow_branch **fill_groups(struct key_map *groups, const struct flow *flow,
                                              const struct rank_request *request)
{
    struct branch_group **homes = allocate(flow->branch_count, sizeof(struct branch_group *)), *group = NULL;
    const struct flow_branch **members = allocate(flow->branch_count, sizeof(struct flow_branch *)), **next = members;

    for (size_t i = 0; i < flow->branch_count; i++) {
        const struct flow_branch *branch = flow->branches[i];

        if (!is_wanted(branch, request) || (request->grouping == GROUP_INDIRECT_SITE && !may_be_indirect(flow, i)))
            continue;
        group = homes[i] = group_of(groups, group, request->grouping, &branch->from, &branch->to);
        group->branch_count++;
        add_weights(&group->weights, &branch->weights);
    }
    for (size_t i = 0; i < groups->count; i++) {
        group = key_map_item(groups, i);
        group->branches = next;
        next += group->branch_count;
        group->branch_count = 0;
    }
    for (size_t i = 0; i < flow->branch_count; i++) {
        if (homes[i] != NULL)
            homes[i]->branches[homes[i]->branch_count++] = flow->branches[i];
    }
    free(homes);
    return members;
}

static void add_hits(struct key_map *groups, const struct flow *flow, const struct rank_request *request)
{
    struct branch_group *group = NULL;

    for (size_t i = 0; i < flow->hit_count; i++) {
        const struct flow_hit *hit = flow->hits[i];

        if (request->symbol != NULL && !symbol_is_named(hit->ip.symbol, request->symbol))
            continue;
        group = group_of(groups, group, request->grouping, &hit->ip, &hit->ip);
        group->samples += hit->samples;
        group->period += hit->period;
    }
}

static int compare_targets(const void *left_item, const void *right_item)
{
    const struct flow_branch *left = *(const struct flow_branch *const *)left_item;
    const struct flow_branch *right = *(const struct flow_branch *const *)right_item;
    const int order = compare_weights(total_weight(&left->weights), total_weight(&right->weights));

    return order != 0 ? order : place_compare(&left->to, &right->to);
}

struct ranking rank_branches(const struct flow *flow, struct rank_request request)
{
    if (request.grouping == GROUP_NONE)
        return rank_each(flow, &request);

    struct key_map groups = KEY_MAP(struct branch_group, offsetof(struct branch_group, weights));
    struct ranking ranking = {.members = fill_groups(&groups, flow, &request)};

    if (request.grouping >= GROUP_FUNCTION)
        add_hits(&groups, flow, &request);

    struct contender *contenders = allocate(groups.count, sizeof *contenders);

    for (size_t i = 0; i < groups.count; i++) {
        const struct branch_group *group = key_map_item(&groups, i);

        enter(contenders, &ranking.total, request.order, group, &group->weights, group->period);
    }
    ranking.count = sort_first(contenders, ranking.total, sizeof *contenders, request.most, compare_contenders);
    ranking.groups = allocate(ranking.count, sizeof *ranking.groups);
    for (size_t i = 0; i < ranking.count; i++) {
        struct branch_group *group = &ranking.groups[i];

        *group = *(const struct branch_group *)contenders[i].item;
        if (request.grouping == GROUP_INDIRECT_SITE)
            sort_array(group->branches, group->branch_count, sizeof(struct flow_branch *), compare_targets);
    }
    free(contenders);
    key_map_clear(&groups);
    return ranking;
}

void ranking_clear(struct ranking *ranking)
{
    free(ranking->groups);
    free(ranking->members);
}

void group_counts(const struct branch_group *group, uint64_t counts[PREDICTION_STATES])
{
    for (size_t state = 0; state < PREDICTION_STATES; state++) {
        counts[state] = 0;
        for (size_t i = 0; i < group->branch_count; i++)
            counts[state] += group->branches[i]->counts[state];
    }
}

static int compare_blocks(const void *left_item, const void *right_item)
{
    const struct flow_block *left = *(const struct flow_block *const *)left_item;
    const struct flow_block *right = *(const struct flow_block *const *)right_item;

    if (left->weight != right->weight)
        return compare_weights(left->weight, right->weight);
    if (flow_block_count(left) != flow_block_count(right))
        return compare_numbers(flow_block_count(right), flow_block_count(left));

    const int order = place_compare(flow_block_end(left), flow_block_end(right));

    return order != 0 ? order : compare_numbers(right->length, left->length);
}

const struct flow_block **rank_blocks(const struct flow *flow, const char *symbol, size_t most, size_t *total)
{
    /* A large program has too many to list them all, so the list is cut back whenever it is full. */
    const size_t room = MIN(2 * MIN(most, flow->block_count) + BLOCKS_AT_ONCE, flow->block_count + 1);
    const struct flow_block **blocks = allocate(room, sizeof(struct flow_block *));
    size_t count = 0;

    *total = 0;
    for (size_t i = 0; i < flow->block_count; i++) {
        if (symbol != NULL && !symbol_is_named(flow_block_start(flow->blocks[i]).symbol, symbol))
            continue;
        if (count == room)
            count = sort_first(blocks, count, sizeof(struct flow_block *), most, compare_blocks);
        blocks[count++] = flow->blocks[i];
        ++*total;
    }
    sort_first(blocks, count, sizeof(struct flow_block *), most, compare_blocks);
    return blocks;
}
