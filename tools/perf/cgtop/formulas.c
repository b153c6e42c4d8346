// SPDX-License-Identifier: GPL-2.0
/*
 * perf's metrics and metric groups, for each cgroup. They are called formulas
 * here, as a metric is one thing that the tree measures.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/evlist.h"
#include "util/expr.h"
#include "util/metricgroup.h"
#include "util/pmu.h"
#include "util/pmus.h"
#include "events.h"
#include "formulas.h"
#include "messages.h"
#include "values.h"

struct cgtop_formula {
	const struct metric_expr	*expr;
	double				scale;
	/* The result for every cgroup that did not run, once it is known. */
	double				idle;
	bool				has_idle;
};

/* The only such event that cgtop_events__probe() lets through is duration_time. */
static bool is_interval(const struct evsel *evsel)
{
	return evsel__is_non_perf_event_open_pmu(evsel);
}

/* Each kind of core has its own formula of one name, and so has each value of a parameter. */
static char *name_of(const struct metric_expr *expr)
{
	const char *pmu = NULL;
	char *name, suffix[16] = "";

	for (struct evsel **evsel = expr->metric_events; *evsel; evsel++) {
		if ((*evsel)->core.is_pmu_core && (*evsel)->pmu && perf_pmus__num_core_pmus() > 1)
			pmu = (*evsel)->pmu->name;
	}
	if (strchr(expr->metric_expr, '?'))
		scnprintf(suffix, sizeof(suffix), "_%d", expr->runtime);
	if (asprintf(&name, "%s%s%s%s", pmu ?: "", pmu ? "/" : "", expr->metric_name, suffix) < 0)
		return NULL;
	return name;
}

static int add_formula(struct cgtop_formulas *formulas, const struct metric_expr *expr)
{
	struct cgtop_tree *tree = formulas->tree;
	char **names, *unit, *name = name_of(expr);
	struct cgtop_formula *list;
	double scale = 1;

	for (int i = 0; name && i < tree->nr_formulas; i++) {
		if (!strcmp(tree->formulas[i], name)) {
			free(name);
			return 0;
		}
	}

	list = reallocarray(formulas->list, tree->nr_formulas + 1, sizeof(*list));
	formulas->list = list ?: formulas->list;
	names = reallocarray(tree->formulas, tree->nr_formulas + 1, sizeof(*names));
	tree->formulas = names ?: tree->formulas;
	if (!name || !list || !names) {
		free(name);
		return cgtop_fail_nomem();
	}

	if (expr->metric_unit && perf_pmu__convert_scale(expr->metric_unit, &unit, &scale) < 0)
		scale = 1;
	list[tree->nr_formulas] = (struct cgtop_formula){ .expr = expr, .scale = scale };
	names[tree->nr_formulas++] = name;

	for (struct evsel **evsel = expr->metric_events; *evsel; evsel++) {
		struct cgtop_event *event = cgtop_events__of(formulas->events, *evsel);

		if (is_interval(*evsel))
			continue;
		if (!(*evsel)->supported)
			cgtop_note_always("'%s' needs '%s', which is not supported here", name,
					  evsel__name(*evsel));
		if (event->metric < 0)
			event->metric = cgtop_tree__add_metric(tree, CGTOP_OPERAND,
							       evsel__name(*evsel), 0);
		if (event->metric < 0)
			return -1;
	}
	return 0;
}

/* Adds the events of the metrics and metric groups in @names. */
int cgtop_formulas__init(struct cgtop_formulas *formulas, struct cgtop_events *events,
			 struct cgtop_tree *tree, const char *names)
{
	int first_idx = evlist__nr_entries(events->evlist);
	struct rblist *parsed = evlist__metric_events(events->evlist);
	struct evsel *evsel;

	formulas->events = events;
	formulas->tree = tree;
	if (metricgroup__parse_groups(events->evlist, "all", /*cputype_filter=*/false, names,
				      /*metric_no_group=*/false, /*metric_no_merge=*/false,
				      /*metric_no_threshold=*/true,
				      /*user_requested_cpu_list=*/NULL, /*system_wide=*/true,
				      /*hardware_aware_grouping=*/false) ||
	    evlist__nr_entries(events->evlist) == first_idx)
		return cgtop_fail("unknown metric in '%s'; see 'perf list metric metricgroup'",
				  names);

	evsel = cgtop_events__probe(events, first_idx, /*for_formula=*/true);
	if (!evsel)
		return -1;

	evlist__for_each_entry_from(events->evlist, evsel) {
		struct metric_event *uses = metricgroup__lookup(parsed, evsel, false);
		struct metric_expr *expr;

		if (!uses)
			continue;
		list_for_each_entry(expr, &uses->head, nd) {
			if (add_formula(formulas, expr))
				return -1;
		}
	}
	return 0;
}

static const struct cgtop_value *operand(const struct cgtop_formulas *formulas,
					 const struct evsel *evsel, const struct cgtop_node *node,
					 bool own)
{
	return cgtop_node__value(node, cgtop_events__of(formulas->events, evsel)->metric, own);
}

static int compute(const struct cgtop_formulas *formulas, const struct cgtop_formula *formula,
		   const struct cgtop_node *node, bool own, double *result)
{
	const struct metric_expr *expr = formula->expr;
	struct expr_parse_ctx *ctx = expr__ctx_new();
	int err = !ctx;

	for (struct evsel **evsel = expr->metric_events; !err && *evsel; evsel++) {
		char *id = strdup(evsel__metric_id(*evsel));
		double value = (double)formulas->tree->interval / NSEC_PER_SEC;

		if (!is_interval(*evsel))
			value = operand(formulas, *evsel, node, own)->count;
		err = !id || expr__add_id_val(ctx, id, value);
	}
	for (struct metric_ref *ref = expr->metric_refs; !err && ref && ref->metric_name; ref++)
		err = expr__add_ref(ctx, ref);

	if (!err) {
		ctx->sctx.runtime = expr->runtime;
		ctx->sctx.system_wide = true;
		if (expr__parse(result, ctx, expr->metric_expr) || !isfinite(*result))
			*result = NAN;
		*result *= formula->scale;
	}
	expr__ctx_free(ctx);
	return err ? cgtop_fail_nomem() : 0;
}

static int evaluate(struct cgtop_formulas *formulas, struct cgtop_formula *formula,
		    const struct cgtop_node *node, bool own, struct cgtop_result *result)
{
	struct cgtop_value sum = {};

	for (struct evsel **evsel = formula->expr->metric_events; *evsel; evsel++) {
		if (is_interval(*evsel))
			continue;
		cgtop_value__add(&sum, operand(formulas, *evsel, node, own));
		sum.missed |= !operand(formulas, *evsel, node, own)->measured;
	}

	*result = (struct cgtop_result){ NAN, sum.scaled };
	if (sum.missed)
		return 0;
	if (sum.count)
		return compute(formulas, formula, node, own, &result->value);

	/* The expression is parsed each time, which is too slow for thousands of idle cgroups. */
	if (!formula->has_idle && compute(formulas, formula, node, own, &formula->idle))
		return -1;
	formula->has_idle = true;
	result->value = formula->idle;
	return 0;
}

/* Gives each cgroup its results for the interval that has just been published. */
int cgtop_formulas__evaluate(struct cgtop_formulas *formulas)
{
	int nr = formulas->tree ? formulas->tree->nr_formulas : 0;
	struct cgtop_node *node;

	for (int i = 0; i < nr; i++) {
		struct cgtop_formula *formula = &formulas->list[i];

		formula->has_idle = false;
		list_for_each_entry(node, &formulas->tree->nodes, entry) {
			if (!node->results)
				node->results = calloc(2 * nr, sizeof(*node->results));
			if (!node->results)
				return cgtop_fail_nomem();

			if (evaluate(formulas, formula, node, /*own=*/false, &node->results[i]))
				return -1;
			if (RB_EMPTY_ROOT(&node->children))
				node->results[nr + i] = node->results[i];
			else if (evaluate(formulas, formula, node, true, &node->results[nr + i]))
				return -1;
		}
	}
	return 0;
}

void cgtop_formulas__exit(struct cgtop_formulas *formulas)
{
	struct cgtop_tree *tree = formulas->tree;

	if (!tree)
		return;
	while (tree->nr_formulas)
		free(tree->formulas[--tree->nr_formulas]);
	zfree(&tree->formulas);
	zfree(&formulas->list);
}
