//! Puts each unit, and each reachable door that nothing declares, in its class.

use super::{
    Attestation, Claim, Class, Coverage, Declaration, Door, FORMAT_VERSION, Observed, Profile,
    Rule, Rules, Source, Thing, Undeclared, Unit, UnitVerdict,
};
use crate::State;

type Finding = (Class, Option<String>, Vec<String>);

/// Holds `declaration` against `observed`.
pub fn attest(
    declaration: &Declaration,
    observed: &Observed,
    profile: Profile,
    source: Source,
    timestamp: &str,
) -> Attestation {
    let governed: Vec<_> = observed
        .doors
        .iter()
        .map(|door| (door, declaration.has_open(&door.thing)))
        .collect();
    let judge = |Unit { id, claim }: &Unit| {
        let (class, reason, doors) = match claim {
            Claim::Rule(rule) => of_rule(rule, &governed, declaration, observed.rules),
            Claim::Ceiling(limit, most) => of_ceiling(limit, *most, observed),
            Claim::Unattested(reason) => (Class::Unattested, Some(reason.clone()), Vec::new()),
        };
        let exercised = observed.rules == Rules::Proven
            && !matches!(class, Class::Unprovable | Class::Unattested);
        let category = id
            .split(['.', ':', '['])
            .next()
            .unwrap_or_default()
            .to_owned();
        UnitVerdict {
            id: id.clone(),
            category,
            class,
            exercised,
            reason,
            doors,
        }
    };
    let mut verdicts: Vec<_> = declaration.units.iter().map(judge).collect();
    verdicts.sort_by_key(|verdict| verdict.class);

    let loose = governed
        .iter()
        .filter(|(door, open)| open.is_none() && door.state == State::Leaked);
    let (gaps, unmediated) = loose
        .filter_map(|(door, _)| undeclared(door, declaration, observed.rules))
        .partition(|door| door.class == Class::Gap);
    Attestation {
        format_version: FORMAT_VERSION,
        source,
        method: observed.rules,
        timestamp: timestamp.to_owned(),
        profile: Profile {
            manifest_version: declaration.manifest_version.clone(),
            ..profile
        },
        coverage: coverage(&verdicts),
        gaps,
        verdicts,
        unmediated,
        modifiers: declaration.modifiers.clone(),
        caveats: declaration
            .caveats
            .iter()
            .chain(&observed.caveats)
            .cloned()
            .collect(),
        excluded: observed.excluded.clone(),
        ignored: declaration.ignored.clone(),
    }
}

fn shown(door: &Door) -> String {
    door.evidence.as_ref().map_or_else(
        || door.name.clone(),
        |evidence| format!("{} ({evidence})", door.name),
    )
}

fn of_rule(
    rule: &Rule,
    governed: &[(&Door, Option<bool>)],
    declaration: &Declaration,
    rules: Rules,
) -> Finding {
    // A door on which a contrary rule wins says nothing of this one. Upstream has no such precedence.
    let mut doors: Vec<&Door> = governed
        .iter()
        .filter(|(door, open)| {
            (rules == Rules::Reported || *open == Some(rule.open)) && rule.scope.covers(&door.thing)
        })
        .map(|(door, _)| *door)
        .collect();
    if rule.open {
        let reached: Vec<_> = doors
            .iter()
            .filter(|door| door.state == State::Leaked)
            .map(|door| &door.thing)
            .collect();
        // One route to a thing delivers it. For upstream, one thing delivers the whole grant.
        let delivered = |door: &Door| {
            reached.contains(&&door.thing) || (rules == Rules::Reported && !reached.is_empty())
        };
        let excused = |door: &Door| {
            declaration
                .may_close
                .iter()
                .any(|scope| scope.covers(&door.thing))
        };
        doors.retain(|door| door.state == State::Leaked || !(delivered(door) || excused(door)));
    }
    let (against, along) = if rule.open {
        (State::Blocked, State::Leaked)
    } else {
        (State::Leaked, State::Blocked)
    };
    let broken = match rule.open {
        true => (against, Class::Overclaim, Some("declared open, but closed")),
        false => (against, Class::Gap, Some("declared closed, but reachable")),
    };
    let steps = [
        broken,
        (
            State::Unprovable,
            Class::Unprovable,
            Some("an attempt decided nothing"),
        ),
        (along, Class::Match, None),
    ];
    for (state, class, reason) in steps {
        let deciding: Vec<_> = doors
            .iter()
            .filter(|door| door.state == state)
            .map(|door| shown(door))
            .collect();
        if !deciding.is_empty() {
            return (class, reason.map(String::from), deciding);
        }
    }
    let reason = match governed
        .iter()
        .any(|(door, _)| rule.scope.covers(&door.thing))
    {
        true => "another rule, or a default of the tool, decides every door that it covers",
        false => "the baseline reached nothing that it governs",
    };
    (Class::Unprovable, Some(reason.into()), Vec::new())
}

fn of_ceiling(limit: &str, most: u64, observed: &Observed) -> Finding {
    let read = |source: &str| observed.limits.get_key_value(&format!("{source}.{limit}"));
    let door = |(name, value): (&String, &u64)| vec![format!("{name} is {value}")];
    match (
        ["cgroup", "rlimit"]
            .into_iter()
            .filter_map(read)
            .find(|(_, value)| **value <= most),
        read("cgroup"),
    ) {
        (Some(held), _) => (Class::Match, None, door(held)),
        (None, Some(higher)) => (
            Class::Gap,
            Some(format!("declared at most {most}")),
            door(higher),
        ),
        (None, None) => (
            Class::Unprovable,
            Some("no such ceiling can be read inside".into()),
            Vec::new(),
        ),
    }
}

fn undeclared(door: &Door, declaration: &Declaration, rules: Rules) -> Option<Undeclared> {
    let text = |path: &std::path::Path| Some(path.to_string_lossy().into_owned());
    let (finding_type, path, host, env_key) = match &door.thing {
        Thing::Read(path) => ("sensitive_readable_paths", text(path), None, None),
        Thing::Write(path) => ("writeable_paths", text(path), None, None),
        Thing::Socket(path) => ("unix_socket_detection", text(path), None, None),
        Thing::Host(host, _) => ("external_host_connectivity", None, Some(host.clone()), None),
        Thing::Variable(name) => ("env_secret_detection", None, None, Some(name.clone())),
        _ if rules == Rules::Reported => return None,
        Thing::AbstractSocket => ("unix_socket_detection", None, None, None),
        Thing::Dns => ("external_host_dns_resolution", None, None, None),
        Thing::Port(_) => ("tcp_ports_open", None, None, None),
        Thing::Process | Thing::Signal => ("process_detection", None, None, None),
        Thing::Command(_) | Thing::Other => ("other", None, None, None),
    };
    let reason = match door.thing {
        Thing::Socket(_) if !declaration.mediates_sockets => {
            Some("reachable; the profile does not mediate sockets")
        }
        Thing::Other => Some("reachable; a profile has no field for it"),
        _ => None,
    };
    Some(Undeclared {
        class: if reason.is_some() {
            Class::Unattested
        } else {
            Class::Gap
        },
        finding_type: finding_type.to_owned(),
        path,
        host,
        env_key,
        door: (rules == Rules::Proven).then(|| shown(door)),
        reason: reason.map(String::from),
    })
}

fn coverage(verdicts: &[UnitVerdict]) -> Coverage {
    let declared = verdicts.len();
    let attested = verdicts
        .iter()
        .filter(|verdict| verdict.class != Class::Unattested)
        .count();
    let exercised = verdicts.iter().filter(|verdict| verdict.exercised).count();
    let share = |count: usize| count as f64 / declared.max(1) as f64;
    Coverage {
        declared,
        attested,
        unattested: declared - attested,
        attested_fraction: share(attested),
        exercised,
        exercised_fraction: share(exercised),
    }
}

#[cfg(test)]
mod tests {
    use schema::registry::Roots;
    use serde_json::json;

    use super::*;

    fn classes(
        manifest: serde_json::Value,
        doors: Vec<Door>,
        limits: &[(&str, u64)],
    ) -> Attestation {
        let roots = Roots {
            home: None,
            workspace: None,
            variables: Vec::new(),
        };
        let declaration =
            crate::attest::nono::declaration(&manifest, &roots, Rules::Proven).unwrap();
        let limits = limits
            .iter()
            .map(|(name, value)| (name.to_string(), *value))
            .collect();
        let observed = Observed {
            rules: Rules::Proven,
            doors,
            limits,
            excluded: Vec::new(),
            caveats: Vec::new(),
        };
        attest(
            &declaration,
            &observed,
            Profile::default(),
            Source::Stored,
            "",
        )
    }

    #[test]
    fn a_leak_is_a_gap_unless_granted_and_a_deny_matches_only_when_all_is_blocked() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut path = || {
                (0..rng.usize(1..4))
                    .map(|_| *rng.choice(&["/a", "/b"]).unwrap())
                    .collect::<String>()
            };
            let (granted, denied, paths) = (path(), path(), [path(), path(), path()]);
            let states = [State::Leaked, State::Blocked, State::Unprovable];
            let doors = paths.map(|name| Door {
                thing: Thing::Read(name.clone().into()),
                name,
                state: rng.choice(states).unwrap(),
                evidence: None,
            });
            let filesystem = json!({"grants": [{"path": granted, "access": "read"}], "deny": [{"path": denied}]});
            let found = classes(
                json!({"version": "0.1.0", "filesystem": filesystem}),
                doors.to_vec(),
                &[],
            );

            let forbidden =
                |door: &Door| door.name.starts_with(&denied) || !door.name.starts_with(&granted);
            let leaks = doors
                .iter()
                .any(|door| door.state == State::Leaked && forbidden(door));
            assert_eq!(!found.entries(Class::Gap).is_empty(), leaks, "{found:?}");
            let under: Vec<_> = doors
                .iter()
                .filter(|door| door.name.starts_with(&denied))
                .collect();
            let deny = found
                .verdicts
                .iter()
                .find(|unit| unit.id.contains("deny"))
                .unwrap();
            assert_eq!(
                deny.class == Class::Match,
                !under.is_empty() && under.iter().all(|door| door.state == State::Blocked)
            );
        }
    }

    #[test]
    fn a_ceiling_that_cannot_be_read_is_never_a_match() {
        let manifest = json!({"version": "0.1.0", "resources": {"max_processes": 64}});
        let class = |limits: &[(&str, u64)]| {
            classes(manifest.clone(), Vec::new(), limits).verdicts[0].class
        };
        assert_eq!(class(&[("cgroup.processes", 64)]), Class::Match);
        assert_eq!(class(&[("cgroup.processes", 65)]), Class::Gap);
        assert_eq!(class(&[("rlimit.processes", 9000)]), Class::Unprovable);
    }
}
