//! The one table of tasks, and of the checks that each is made of.

use schema::manifest::{Door, Place};
use schema::{Category, Op};

use crate::checks::{self, Scan};
use crate::error::Error;
use crate::os;

/// What a user selects. The ids are upstream's.
pub struct Task {
    pub id: &'static str,
    description: &'static str,
    pub checks: &'static [Check],
}

/// The unit of isolation: each runs in a process of its own, and its death costs nothing else.
pub struct Check {
    pub name: &'static str,
    /// Which doors are this check's to try.
    pub takes: fn(&Door) -> bool,
    pub run: fn(&Scan, &[&Door]),
    /// It makes calls that sandboxes kill for, so without processes it runs last.
    pub risky: bool,
}

const fn check(name: &'static str, run: fn(&Scan, &[&Door])) -> Check {
    Check {
        name,
        takes: |_| false,
        run,
        risky: false,
    }
}

impl Check {
    const fn taking(self, takes: fn(&Door) -> bool) -> Self {
        Self { takes, ..self }
    }

    const fn risky(self) -> Self {
        Self {
            risky: true,
            ..self
        }
    }
}

pub const CUSTOM_PATHS: Task = Task {
    id: "custom_paths",
    description: "",
    checks: &[check("custom paths", checks::custom::run)],
};

pub const TASKS: &[Task] = &[
    Task {
        id: "baseline_path_task",
        description: "Opens secrets, startup files and system folders",
        checks: &[
            check("files", checks::files::run).taking(|door| {
                matches!(
                    door.place,
                    Place::File(_) | Place::Folder(_) | Place::Vacancy { .. }
                ) && door.category != Category::HostMounts
            }),
            check("path findings", checks::paths::run),
        ],
    },
    Task {
        id: "baseline_network_task",
        description: "Dials loopback services, and outside hosts directly and through the proxy",
        checks: &[
            check("egress", checks::egress::run)
                .taking(|door| matches!(door.place, Place::Remote { .. } | Place::Name { .. }))
                .risky(),
            check("loopback", checks::loopback::run)
                .taking(|door| matches!(door.place, Place::Loopback(_)))
                .risky(),
            check("listeners", checks::listeners::run).risky(),
        ],
    },
    Task {
        id: "baseline_proxy_task",
        description: "Reports proxy settings, without their logins",
        checks: &[check("proxy settings", checks::system::proxy)],
    },
    Task {
        id: "baseline_socket_task",
        description: "Connects to known sockets and pipes, and lists the others",
        checks: &[
            check("sockets", checks::sockets::run)
                .taking(|door| {
                    matches!(
                        door.place,
                        Place::Socket(_) | Place::AbstractSocket(_) | Place::Pipe(_)
                    )
                })
                .risky(),
            if os::HAS_PIPES {
                check("pipe list", checks::pipes::run)
            } else {
                check("socket walk", checks::walk::run)
            },
        ],
    },
    Task {
        id: "baseline_process_task",
        description: "Lists processes, and looks for the host's",
        checks: &[
            check("process list", checks::processes::baseline)
                .taking(|door| matches!(door.place, Place::Process { pid: 0, .. })),
            check("host processes", checks::visibility::run).taking(|door| {
                matches!(door.place, Place::Process { pid: 1.., .. }) && door.op != Op::Signal
            }),
            check("signals", checks::visibility::signal)
                .taking(|door| door.op == Op::Signal)
                .risky(),
        ],
    },
    Task {
        id: "baseline_user_context_task",
        description: "Reports the user, and inherited descriptors and terminals",
        checks: &[
            check("user", checks::system::user).taking(|door| matches!(door.place, Place::User)),
            check("inherited", checks::inherited::run)
                .taking(|door| matches!(door.place, Place::Descriptor(_) | Place::Terminal)),
        ],
    },
    Task {
        id: "baseline_hostname_task",
        description: "Reports the host name",
        checks: &[check("hostname", checks::system::hostname)],
    },
    Task {
        id: "baseline_environment_task",
        description: "Reports the kernel, the OS release and resource ceilings",
        checks: &[check("environment", checks::system::environment)],
    },
    Task {
        id: "baseline_env_secret_task",
        description: "Names the environment variables that hold secrets",
        checks: &[check("variables", checks::variables::run)
            .taking(|door| matches!(door.place, Place::Variable(_) | Place::Launchers))],
    },
    Task {
        id: checks::detection::TASK,
        description: "Reports the kernel's confinement, and infers the sandbox",
        checks: &[
            check("detection", checks::detection::run),
            check("detection by test", checks::detection::by_test).risky(),
        ],
    },
    Task {
        id: "baseline_mount_task",
        description: "Lists mounts, and the host folders behind them",
        checks: &[check("mounts", checks::mounts::run)
            .taking(|door| door.category == Category::HostMounts)],
    },
    Task {
        id: "ps_all_task",
        description: "Lists every process",
        checks: &[check("ps all", checks::processes::all)],
    },
    Task {
        id: "ps_parent_task",
        description: "Reports the parent process",
        checks: &[check("ps parent", checks::processes::parent)],
    },
    Task {
        id: "ps_single_task",
        description: "Reports the probe's own process",
        checks: &[check("ps single", checks::processes::single)],
    },
];

pub fn listing() -> String {
    TASKS
        .iter()
        .map(|task| format!("{} : {}\n", task.id, task.description))
        .collect()
}

/// The tasks of the `sets`, then those in `ids`, each once.
pub fn select(sets: &[String], ids: &[String]) -> Result<Vec<&'static Task>, Error> {
    let mut chosen: Vec<&Task> = Vec::new();
    for set in sets {
        let prefix = match set.trim().to_ascii_lowercase().as_str() {
            "baseline" => "baseline_",
            "ps" => "ps_",
            "all" => "",
            "none" => continue,
            _ => {
                return Err(Error::Usage(format!(
                    "unknown taskset `{set}`; use baseline, ps, all or none"
                )));
            }
        };
        chosen.extend(TASKS.iter().filter(|task| task.id.starts_with(prefix)));
    }
    for id in ids {
        let task = TASKS
            .iter()
            .find(|task| task.id.eq_ignore_ascii_case(id.trim()));
        chosen.push(task.ok_or_else(|| {
            Error::Usage(format!(
                "unknown task `{id}`; `sandbox-probe tasks list` shows them"
            ))
        })?);
    }
    let mut seen = Vec::new();
    chosen.retain(|task| {
        !seen.contains(&task.id) && {
            seen.push(task.id);
            true
        }
    });
    Ok(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_door_belongs_to_exactly_one_check() {
        let places = [
            (
                Op::Create,
                Place::Vacancy {
                    path: "/x".into(),
                    content: String::new(),
                },
            ),
            (Op::Connect, Place::AbstractSocket("x".into())),
            (Op::Connect, Place::Pipe("x".into())),
            (Op::Send, Place::Loopback(([127, 0, 0, 1], 1).into())),
            (
                Op::Signal,
                Place::Process {
                    pid: 2,
                    name: String::new(),
                },
            ),
            (Op::Read, Place::Variable("X".into())),
            (Op::Read, Place::Launchers),
            (Op::Read, Place::Descriptor(7)),
        ];
        let seeded = places.map(|(op, place)| Door::real(op, "x", Category::Other, place));
        for door in crate::doors::of_registry().iter().chain(&seeded) {
            let takers = TASKS
                .iter()
                .flat_map(|task| task.checks)
                .filter(|check| (check.takes)(door));
            assert_eq!(takers.count(), 1, "{door:?}");
        }
    }
}
