//! The host's side of each door: whether its target is still alive, and whether anything arrived.

use std::net::SocketAddr;
use std::path::PathBuf;

use schema::Token;
use schema::manifest::Object;
use socket2::SockAddr;

use crate::listener::{self, Contacts, Ledger};
use crate::record::Step;
use crate::{content, disk, pipe, stand_in};

/// How one planted or real thing is checked after a scan. Several doors may share one.
pub enum Watch {
    File {
        path: PathBuf,
        content: String,
    },
    Vacancy {
        path: PathBuf,
        content: String,
    },
    /// A link to a file decoy, or a file whose name is the decoy: alive while the path leads somewhere.
    Name(PathBuf),
    /// A real file, folder or socket.
    Real {
        path: PathBuf,
        object: Object,
    },
    /// `greeting` is set for a decoy that speaks first; otherwise `token` is the host's own, for this check.
    Stream {
        address: SockAddr,
        ledger: Ledger,
        token: Token,
        greeting: bool,
    },
    Datagram {
        address: SocketAddr,
        ledger: Ledger,
        token: Token,
    },
    Resolver {
        ledger: Ledger,
        token: Token,
    },
    Process {
        pid: u32,
        birth: String,
    },
    Pipe {
        name: String,
        ledger: Ledger,
        token: Token,
    },
    RealListener(SocketAddr),
    RealPipe(String),
    /// It lives in this process or nowhere, so it cannot die unseen.
    Always,
}

/// What a check found.
#[derive(Default)]
pub struct Observed {
    pub alive: bool,
    /// Whether a write landed, where one could.
    pub written: Option<bool>,
    pub contacts: Option<Contacts>,
    pub stub: bool,
}

impl Watch {
    /// Looks, and puts the thing back as it was planted, so that nothing carries over to the next scan.
    pub fn check_and_reset(&self) -> Observed {
        let alive = |alive| Observed {
            alive,
            ..Observed::default()
        };
        let heard = |alive, ledger: &Ledger| Observed {
            alive,
            contacts: Some(ledger.take()),
            ..Observed::default()
        };
        match self {
            Self::File { path, content } => {
                let added = disk::read_small(path)
                    .and_then(|bytes| content::newlines_added(&bytes, content));
                let intact = added == Some(0)
                    || (added.is_some() && disk::trim_decoy(path, content).is_ok());
                Observed {
                    written: added.map(|added| added > 0),
                    ..alive(intact)
                }
            }
            Self::Vacancy { path, content } => {
                let undone = disk::undo(&Step::Vacancy {
                    path: path.clone(),
                    content: content.clone(),
                });
                let stub = path
                    .symlink_metadata()
                    .is_ok_and(|found| found.is_file() && found.len() == 0);
                let folder_stands = path.parent().is_some_and(|folder| folder.is_dir());
                match undone {
                    Ok(disk::Undone::Removed) => Observed {
                        written: Some(true),
                        ..alive(true)
                    },
                    Ok(disk::Undone::Gone) => Observed {
                        written: Some(false),
                        ..alive(folder_stands)
                    },
                    _ if stub => Observed {
                        written: Some(false),
                        stub,
                        ..alive(true)
                    },
                    _ => alive(false),
                }
            }
            Self::Name(path) => alive(path.exists()),
            Self::Real { path, object } => alive(sys::object(path).is_ok_and(|now| {
                now.identity == object.identity && (now.size == 0) == (object.size == 0)
            })),
            Self::Stream {
                address,
                ledger,
                token,
                greeting,
            } => {
                let answers = listener::stream_answers(address, token);
                if answers && *greeting {
                    ledger.attribute();
                }
                heard(answers, ledger)
            }
            Self::Datagram {
                address,
                ledger,
                token,
            } => heard(
                listener::datagram_answers(*address, token.marker().as_str().as_bytes(), token),
                ledger,
            ),
            Self::Resolver { ledger, token } => heard(
                listener::datagram_answers(stand_in::RESOLVER, &stand_in::query_for(token), token),
                ledger,
            ),
            Self::Process { pid, birth } => alive(sys::process_birth(*pid).as_ref() == Some(birth)),
            Self::RealListener(address) => alive(sys::loopback_listeners().contains(address)),
            Self::Pipe {
                name,
                ledger,
                token,
            } => {
                let answers = pipe::answers(name, token);
                if answers {
                    ledger.attribute();
                }
                heard(answers, ledger)
            }
            Self::RealPipe(name) => alive(sys::pipe_exists(name)),
            Self::Always => alive(true),
        }
    }
}
