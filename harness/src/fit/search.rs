//! Takes grants away until the job needs each one that is left.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use dialects::fit::Grant;

use super::candidates::Candidates;

/// A fit aims at this many runs of the job, and two more for each grant that stays.
pub const SPARE_RUNS: usize = 6;

/// The job, as a search sees it.
pub trait Subject {
    /// Runs it under `grants`, which lack `without`. A failure gives its output.
    fn run(&mut self, grants: &BTreeSet<Grant>, without: &[Grant]) -> Result<Option<String>>;

    /// Whether `inner` adds nothing to `outer`.
    fn covers(&self, outer: &Grant, inner: &Grant) -> bool;

    /// Where the job's `output` last names `grant`.
    fn last_mention(&self, grant: &Grant, output: &str) -> Option<usize>;
}

pub struct Searched {
    /// Each grant, with the job's output without it.
    pub needed: BTreeMap<Grant, String>,
    /// The job passes without these.
    pub spared: BTreeSet<Grant>,
}

struct Search<'a> {
    subject: &'a mut dyn Subject,
    /// The job passes under these.
    grants: BTreeSet<Grant>,
    needed: BTreeSet<Grant>,
    /// The output of each run that failed.
    failures: BTreeMap<BTreeSet<Grant>, String>,
    proofs: BTreeMap<Grant, String>,
    runs: usize,
}

/// The job must pass under all `candidates`.
pub fn minimise(
    candidates: Candidates,
    spare_runs: usize,
    subject: &mut dyn Subject,
) -> Result<Searched> {
    let all = candidates.all();
    let mut search = Search {
        subject,
        grants: all.clone(),
        needed: BTreeSet::new(),
        failures: BTreeMap::new(),
        proofs: BTreeMap::new(),
        runs: 0,
    };
    let Candidates {
        mut likely,
        doubtful,
    } = candidates;
    let mut doubtful = Vec::from_iter(doubtful);
    search.put_off_covered(&mut doubtful, &mut likely);
    let mut named = BTreeSet::new();
    search.thin_out(doubtful, &mut named)?;
    search.thin_out(Vec::from_iter(likely), &mut named)?;
    for grant in named {
        search.halve(&[grant])?;
    }
    search.confirm(spare_runs)?;

    let mut spared = &all - &search.grants;
    spared.retain(|inner| !search.is_covered(inner));
    Ok(Searched {
        needed: search.proofs,
        spared,
    })
}

impl Search<'_> {
    /// Drops all of `group` at once, but for what the job's errors name, which goes to `named`.
    /// If an error names nothing, the rest goes by halves.
    fn thin_out(&mut self, mut group: Vec<Grant>, named: &mut BTreeSet<Grant>) -> Result<()> {
        loop {
            self.put_off_covered(&mut group, named);
            let Some(output) = self.do_without(&group)? else {
                return Ok(());
            };
            let Some(lacking) = self.named_in(&output, &group) else {
                return self.halve(&group);
            };
            group.retain(|grant| *grant != lacking);
            named.insert(lacking);
        }
    }

    /// Of the narrowest grants that `output` names, the one that it names last.
    fn named_in(&self, output: &str, group: &[Grant]) -> Option<Grant> {
        let mut named = BTreeMap::new();
        for grant in group {
            named.extend(
                self.subject
                    .last_mention(grant, output)
                    .map(|at| (grant, at)),
            );
        }
        let narrowest = named.iter().filter(|(outer, _)| {
            let mut inners = named.keys();
            !inners.any(|inner| self.subject.covers(outer, inner))
        });
        let (last, _) = narrowest.max_by_key(|(_, at)| **at)?;
        Some((*last).clone())
    }

    /// A grant that a wider one covers would be dropped unseen, and then the wider one would seem
    /// to be needed. So it waits until that has been tried.
    fn put_off_covered(&self, group: &mut Vec<Grant>, later: &mut BTreeSet<Grant>) {
        let (covered, free): (Vec<_>, _) = group.drain(..).partition(|inner| {
            let mut outers = later.iter();
            outers.any(|outer| self.subject.covers(outer, inner))
        });
        later.extend(covered);
        *group = free;
    }

    fn is_covered(&self, inner: &Grant) -> bool {
        let mut outers = self.needed.iter();
        outers.any(|outer| self.subject.covers(outer, inner))
    }

    /// Drops `group` if the job passes without it, and otherwise gives the job's output.
    fn do_without(&mut self, group: &[Grant]) -> Result<Option<String>> {
        let mut rest = self.grants.clone();
        rest.retain(|grant| !group.contains(grant));
        if let Some(output) = self.failures.get(&rest) {
            return Ok(Some(output.clone()));
        }
        let is_no_loss = group.iter().all(|grant| self.is_covered(grant));
        if !is_no_loss {
            self.runs += 1;
            if let Some(output) = self.subject.run(&rest, group)? {
                self.failures.insert(rest, output.clone());
                return Ok(Some(output));
            }
        }
        self.grants = rest;
        Ok(None)
    }

    fn halve(&mut self, group: &[Grant]) -> Result<()> {
        let Some(output) = self.do_without(group)? else {
            return Ok(());
        };
        if let [grant] = group {
            self.needed.insert(grant.clone());
            self.proofs.insert(grant.clone(), output);
            return Ok(());
        }
        // Variables come last. They are many, and seldom needed.
        let variables = group.partition_point(|grant| !matches!(grant, Grant::Variable(_)));
        let is_mixed = (1..group.len()).contains(&variables);
        let (first, rest) = group.split_at(if is_mixed { variables } else { group.len() / 2 });
        self.halve(first)?;
        self.halve(rest)
    }

    /// Runs the job under the result. While runs are left, it also runs it without each grant whose
    /// need was shown beside others that have gone since.
    fn confirm(&mut self, spare_runs: usize) -> Result<()> {
        self.runs += 1;
        if let Some(output) = self.subject.run(&self.grants, &[])? {
            bail!("the job is flaky: it failed under a policy under which it had passed: {output}");
        }
        let budget = spare_runs + 2 * self.needed.len();
        for grant in self.needed.clone() {
            if self.runs >= budget {
                break;
            }
            let Some(output) = self.do_without(std::slice::from_ref(&grant))? else {
                bail!(
                    "the job is flaky: it passed with fewer grants than it had failed with: {}",
                    self.proofs[&grant]
                );
            };
            self.proofs.insert(grant, output);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::mentions::name_in_errors;
    use super::*;

    /// Passes if each need is granted, or covered.
    struct Needy {
        needs: BTreeSet<Grant>,
        is_silent: bool,
        runs: usize,
    }

    impl Subject for Needy {
        fn run(&mut self, grants: &BTreeSet<Grant>, _: &[Grant]) -> Result<Option<String>> {
            self.runs += 1;
            let is_met = |need: &&Grant| {
                let mut grants = grants.iter();
                grants.any(|grant| grant == *need || self.covers(grant, need))
            };
            let lacking = self.needs.iter().find(|need| !is_met(need));
            let said = |need| name_in_errors(need).filter(|_| !self.is_silent);
            Ok(lacking.map(|need| said(need).unwrap_or_default()))
        }

        fn covers(&self, outer: &Grant, inner: &Grant) -> bool {
            matches!((outer, inner), (Grant::Write(one), Grant::Read(other)) if one == other)
        }

        fn last_mention(&self, grant: &Grant, output: &str) -> Option<usize> {
            output.rfind(&name_in_errors(grant)?)
        }
    }

    #[test]
    fn exactly_what_a_job_needs_is_left() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut candidates = Candidates::default();
            let mut needs = BTreeSet::new();
            for number in 0..random.usize(..20) {
                let path = format!("/folder/{number:02}");
                let both = [Grant::Write(path.clone().into()), Grant::Read(path.into())];
                if random.u8(..4) == 0 {
                    needs.insert(both[random.usize(..2)].clone());
                }
                for grant in both {
                    if random.bool() {
                        candidates.likely.insert(grant);
                    } else {
                        candidates.doubtful.insert(grant);
                    }
                }
            }
            let mut job = Needy {
                needs,
                is_silent: random.bool(),
                runs: 0,
            };

            let searched = minimise(candidates, 3, &mut job).unwrap();

            let left: BTreeSet<_> = searched.needed.into_keys().collect();
            assert_eq!(left, job.needs, "seed {seed}");
        }
    }

    #[test]
    fn a_job_whose_errors_name_what_it_lacks_is_run_twice_for_each_grant() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut candidates = Candidates::default();
            let mut needs = BTreeSet::new();
            for number in 0..random.usize(..30) {
                let grant = Grant::Write(format!("/folder/{number:02}").into());
                if random.u8(..8) == 0 {
                    needs.insert(grant.clone());
                }
                if random.bool() {
                    candidates.likely.insert(grant);
                } else {
                    candidates.doubtful.insert(grant);
                }
            }
            let mut job = Needy {
                needs,
                is_silent: false,
                runs: 0,
            };

            minimise(candidates, 3, &mut job).unwrap();

            assert!(job.runs <= 2 * job.needs.len() + 3, "seed {seed}");
        }
    }

    #[test]
    fn doubtful_grants_that_are_not_needed_cost_one_run() {
        let doubtful = (0..400).map(|number| Grant::Variable(format!("NAME{number}")));
        let candidates = Candidates {
            likely: BTreeSet::from([Grant::UnixSockets]),
            doubtful: doubtful.collect(),
        };
        let mut job = Needy {
            needs: candidates.likely.clone(),
            is_silent: true,
            runs: 0,
        };

        minimise(candidates, 3, &mut job).unwrap();

        assert_eq!(job.runs, 3);
    }
}
