package rules

import (
	"slices"

	"github.com/penstockdb/penstock/internal/core/lists"
	"github.com/penstockdb/penstock/logical"
	"github.com/penstockdb/penstock/rules/decorrelate"
	"github.com/penstockdb/penstock/rules/federate"
	"github.com/penstockdb/penstock/rules/grouping"
	"github.com/penstockdb/penstock/rules/joinorder"
	"github.com/penstockdb/penstock/rules/rewrite"
	"github.com/penstockdb/penstock/rules/simplify"
)

// fold opens the schedule. It is apart because a failing constant fails even with the rules off.
var fold = rewrite.BottomUp("fold_constants", simplify.FoldConstants)

var (
	scheduled    = schedule()
	withRulesOff = steps{rewrite.On("join_on_conditions", joinOnConditions)}
)

type steps = []rewrite.Rule

// schedule lists the rules in the order in which they run. There is no loop, so it ends.
func schedule() []rewrite.Rule {
	prune := rewrite.Whole("prune_columns", pruneColumns)
	push := rewrite.BottomUp(pushFiltersRule, pushFilters)
	tidy := steps{
		prune,
		rewrite.Whole("inline_aliases", inlineAliases),
		rewrite.BottomUp(mergeProjectionsRule, mergeProjections),
	}
	canonicalize := steps{
		rewrite.OnExprs("simplify_expressions", simplify.Expression),
		rewrite.OnExprs("unwrap_casts", simplify.UnwrapCasts),
		rewrite.OnExprs("factor_or", simplify.FactorOr),
		rewrite.BottomUp("simplify_conditions", simplify.Conditions),
	}
	filter := steps{
		rewrite.Whole("reduce_outer_joins", reduceOuterJoins),
		push,
		rewrite.On("mark_to_semi", decorrelate.MarkToSemi),
		rewrite.On("left_to_anti", leftToAnti),
		rewrite.On("single_to_left", decorrelate.SingleToLeft),
	}
	return slices.Concat(
		// One plan out of the query's parts.
		steps{prune, rewrite.IfAny[*logical.With](rewrite.Whole("inline_ctes", inlineCTEs))}, tidy, canonicalize, filter,
		steps{rewrite.Whole("remove_sorts", removeSorts), rewrite.On("remove_distinct", removeDistinct)}, tidy,
		// Subqueries become joins.
		steps{rewrite.On("asof_joins", decorrelate.AsOf)},
		steps{rewrite.On(decorrelate.PullUpRule, decorrelate.PullUp), rewrite.Whole("push_domain", decorrelate.ByDomain)}, filter,
		filter,
		// Filters reach every table that they can.
		steps{fold}, canonicalize,
		steps{push, rewrite.BottomUp("imply_filters", implyFilters), rewrite.Whole("carry_constants", inferTransitivePredicates)},
		steps{rewrite.IfAny[*logical.With](rewrite.Whole("filter_ctes", filterCTEs))},
		steps{fold, rewrite.BottomUp("propagate_empty", propagateEmpty), rewrite.Whole("remove_sorts", removeSorts)}, tidy,
		// Aggregates are computed from others.
		steps{rewrite.On(routeRule, routeToProviders), rewrite.Whole("share_ranges", shareRanges)},
		steps{rewrite.On("prune_partitions", prunePartitions)},
		// Choices by cost.
		steps{
			rewrite.IfAny[*logical.Window](rewrite.Whole("windows_to_joins", windowsToJoins)),
			rewrite.On("semi_to_inner", semiToInner),
			rewrite.BottomUp("hoist_projections", hoistProjections),
			push,
			rewrite.On("prefilter", federate.UnlessRemote(prefilter)),
			rewrite.On("prefilter_by_subquery", federate.UnlessRemote(prefilterBySubquery)),
			rewrite.IfAny[*logical.Join](rewrite.BottomUp("imply_ranges", federate.UnlessRemote(implyRanges))),
			rewrite.Whole("order_joins", joinorder.OrderJoins),
		}, tidy,
		steps{
			rewrite.Whole("inner_to_semi", innerToSemi),
			rewrite.On("join_before_costly_operator", joinBeforeCostlyOperator),
			rewrite.IfAny[*logical.Aggregate](rewrite.Whole("first_of_array", firstOfArray)),
			rewrite.On("share_aggregates", federate.UnlessRemote(grouping.Share)),
			rewrite.On("share_percentiles", federate.UnlessRemote(grouping.SharePercentiles)),
			rewrite.On("separate_distincts", federate.UnlessRemote(grouping.SeparateDistincts)),
			rewrite.On("separate_extremes", federate.UnlessRemote(grouping.SeparateExtremes)),
			rewrite.On("split_distinct", federate.UnlessRemote(grouping.SplitDistinct)),
			rewrite.On("group_by_fields", federate.UnlessRemote(grouping.ByFields)),
			rewrite.On("preaggregate_sets", grouping.PreaggregateSets),
			rewrite.On("aggregate_before_projection", federate.UnlessRemote(grouping.BeforeProjection)),
			rewrite.On("aggregate_before_division", federate.UnlessRemote(grouping.BeforeDivision)),
			rewrite.On("aggregate_below_joins", federate.UnlessRemote(grouping.BelowJoins)),
			rewrite.On("aggregate_below_operator", aggregateBelowOperator),
			rewrite.On("reduce_group_keys", federate.UnlessRemote(grouping.ReduceGroupKeys)),
			rewrite.On("skip_zeros", federate.UnlessRemote(grouping.SkipZeros)),
			rewrite.On("case_to_filter", grouping.CaseToFilter),
		}, tidy,
		steps{rewrite.Whole("push_json_paths", pushJSONPaths)},
		steps{rewrite.On("push_limits", pushLimits), rewrite.On("choose_build_side", joinorder.ChooseBuildSide), prune},
		steps{rewrite.IfAny[*logical.Operator](rewrite.BottomUp("run_maps_late", runMapsLate)), prune},
		steps{rewrite.IfAny[*logical.Operator](rewrite.BottomUp(offerStepsRule, offerSteps))},
		steps{rewrite.On("call_once_per_value", callOncePerValue)},
		steps{rewrite.On("invert_monotonic", invertMonotonic)},
		steps{rewrite.On("use_indexes", useIndexes), rewrite.On("select_locations", selectLocations)},
		steps{rewrite.BottomUp("lift_local_work", federate.LiftLocalWork), rewrite.Whole(federate.SendRule, federate.Send)},
		steps{rewrite.On("range_joins", joinorder.UseRanges), rewrite.On("disjunctive_joins", joinorder.UseAlternatives)},
	)
}

// Names lists the rules, for Options.Disabled.
func Names() []string {
	names := append(lists.Map(scheduled, func(r rewrite.Rule) string { return r.Name }), removeUnusedJoinsRule,
		filterBelowOperatorRule,
		limitBelowMapRule, removeUnusedMapRule, federate.CheapOperatorsRule)
	slices.Sort(names)
	return slices.Compact(names)
}
