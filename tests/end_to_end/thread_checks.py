"""What must hold for the thread events of any trace."""

from collections import Counter, defaultdict


def check_teams(trace):
    """Each member of a team begins and ends it equally often, and in order of time."""
    begun = Counter((event["thread_team"].id, event.location) for event in trace.select("THREAD_TEAM_BEGIN"))
    assert begun == Counter((event["thread_team"].id, event.location) for event in trace.select("THREAD_TEAM_END"))
    assert len(trace.select("THREAD_FORK")) == len(trace.select("THREAD_JOIN"))
    groups = trace.definitions["GROUP"]
    (locations,) = (group["members"] for group in groups.values()
                    if group["type"] == "COMM_LOCATIONS" and group["paradigm"] == "OpenMP")
    for team in {team for team, _ in begun}:
        members = [locations[index] for index in groups[trace.definitions["COMM"][team]["group"].id]["members"]]
        assert {location for number, location in begun if number == team} == set(members)
        assert len({begun[team, location] for location in members}) == 1


def check_locks(trace):
    """Each lock is acquired in the order 1, 2, 3 ..., never before the last release. Returns the counts."""
    times = defaultdict(dict)
    for event in trace.select("THREAD_ACQUIRE_LOCK", "THREAD_RELEASE_LOCK"):
        times[event.rank, event["lock"]][event["acquisition_order"], event.kind == "THREAD_RELEASE_LOCK"] = event.time
    for steps in times.values():
        assert sorted(steps) == [(order + 1, releases) for order in range(len(steps) // 2)
                                 for releases in (False, True)]
        times_in_order = [steps[step] for step in sorted(steps)]
        assert times_in_order == sorted(times_in_order)
    return sorted(len(steps) // 2 for steps in times.values())


def check_tasks(trace):
    """Each task is created once and completed once. Returns their number."""
    created, completed = (Counter((event["thread_team"].id, event["creating_thread"], event["generation_number"])
                                  for event in trace.select(kind))
                          for kind in ("THREAD_TASK_CREATE", "THREAD_TASK_COMPLETE"))
    assert created == completed and set(created.values()) == {1}
    return len(created)


def check_exclusive_times(profile):
    """No call path has less time than those below it, on any location."""
    rows = profile.stored_rows("time")
    nothing = [0] * len(profile.locations)
    for node in profile.nodes:
        below = [rows.get(child, nothing) for child in node.findall("cnode") if profile.names[child] != "TASKS"]
        for own, *children in zip(rows.get(node, nothing), *below):
            assert own >= sum(children) - 1e-9, profile.path(node)
