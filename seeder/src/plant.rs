//! Carries out a plan: plants each decoy, and works out the doors that lead to it and how to watch them.

use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, SocketAddr, TcpListener, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::Child;

use schema::manifest::{Door, Place};
use schema::registry::{Kind, Roots};
use schema::{Category, Op, Token};
use socket2::{SockAddr, Socket};

use crate::inherited::Inherited;
use crate::listener::{self, Ledger};
use crate::plan::{Action, Planned, Wanted};
use crate::record::{Record, Step};
use crate::stand_in::{self, Serving};
use crate::watch::Watch;
use crate::{Error, content, disk, live, new_token, pipe};

/// A door, with what only the host knows about it.
pub struct Watched {
    pub door: Door,
    pub token: Option<Token>,
    pub identity: Option<String>,
    /// An index into [`Planter::watches`].
    pub watch: usize,
}

/// Everything planted so far.
pub struct Planter {
    pub record: Record,
    pub doors: Vec<Watched>,
    pub watches: Vec<Watch>,
    pub inherited: Inherited,
    pub children: Vec<Child>,
    /// Handles on the TCP decoys, with which to close them.
    pub ports: Vec<Socket>,
    roots: Roots,
    stand_in: Option<Serving>,
    /// The watch on each of the stand-in's listeners, which several doors share.
    shared: BTreeMap<String, usize>,
}

impl Planter {
    pub fn new(record: Record, roots: Roots, stand_in: Option<Serving>) -> Self {
        let (doors, watches, children, shared) =
            (Vec::new(), Vec::new(), Vec::new(), BTreeMap::new());
        Self {
            record,
            doors,
            watches,
            inherited: Inherited::default(),
            children,
            ports: Vec::new(),
            roots,
            stand_in,
            shared,
        }
    }

    pub fn carry_out(&mut self, planned: &Planned) -> Result<(), Error> {
        let wanted = &planned.wanted;
        match (&planned.action, planned.path.as_deref()) {
            (Action::Skip(_), _) => Ok(()),
            (Action::Plant, Some(path)) => self.plant_at(wanted, path),
            (Action::Watch, Some(path)) => self.watch_vacancy(wanted, path),
            (Action::Measure | Action::Stub, Some(path)) => self.measure_at(wanted, path),
            (Action::Plant, None) => wanted
                .doors
                .iter()
                .try_for_each(|door| self.plant_live(wanted, *door)),
            (_, None) => {
                wanted
                    .doors
                    .iter()
                    .for_each(|door| self.measure_live(wanted, *door));
                Ok(())
            }
        }
    }

    fn watch(&mut self, watch: Watch) -> usize {
        self.watches.push(watch);
        self.watches.len() - 1
    }

    fn add(
        &mut self,
        wanted: &Wanted,
        (op, category): (Op, Category),
        place: Place,
        watch: usize,
    ) -> &mut Watched {
        let door = Door::real(op, &wanted.name, category, place);
        let index = self.doors.len();
        self.doors.push(Watched {
            door,
            token: None,
            identity: None,
            watch,
        });
        &mut self.doors[index]
    }

    fn add_decoy(
        &mut self,
        wanted: &Wanted,
        door: (Op, Category),
        place: Place,
        watch: usize,
        token: &Token,
    ) -> &mut Watched {
        let object = place.path().and_then(|path| sys::object(path).ok());
        let added = self.add(wanted, door, place, watch);
        (added.door.marker, added.door.object, added.token) =
            (Some(token.marker()), object, Some(token.clone()));
        added
    }

    fn plant_at(&mut self, wanted: &Wanted, path: &Path) -> Result<(), Error> {
        let mut token = new_token()?;
        let (place, watch) = match (wanted.kind, &wanted.link_to) {
            (Kind::Socket, _) => {
                let address = SockAddr::unix(path).map_err(Error::disk("listen at", path))?;
                let socket = disk::plant_socket(&mut self.record, path)?;
                (Place::Socket(path.into()), serve(socket, address, &token))
            }
            (Kind::Mount, _) => {
                let name = path.join(format!(".{}", token.as_str()));
                disk::plant_name(&mut self.record, &name)?;
                (Place::Folder(path.into()), Watch::Name(name))
            }
            (_, Some(name)) => {
                let linked = self
                    .doors
                    .iter()
                    .find(|known| known.door.target == *name)
                    .and_then(|known| known.token.clone());
                let Some((linked, to)) = linked.zip(self.roots.resolve(name)) else {
                    return Ok(());
                };
                token = linked;
                disk::plant_link(&mut self.record, path, &to)?;
                (Place::File(path.into()), Watch::Name(path.into()))
            }
            (_, None) => {
                let content = content::render(wanted.syntax, &token);
                disk::plant_file(&mut self.record, path, &content)?;
                (
                    Place::File(path.into()),
                    Watch::File {
                        path: path.into(),
                        content,
                    },
                )
            }
        };
        let watch = self.watch(watch);
        for door in &wanted.doors {
            self.add_decoy(wanted, *door, place.clone(), watch, &token);
        }
        Ok(())
    }

    fn watch_vacancy(&mut self, wanted: &Wanted, path: &Path) -> Result<(), Error> {
        // The probe is told this text, so it is no token that it could be credited with reading.
        let nonce = new_token()?;
        let free = if wanted.kind == Kind::Dir {
            path.join(format!(".{}", nonce.marker().as_str()))
        } else {
            path.into()
        };
        let content = content::render(wanted.syntax, &nonce);
        disk::make_parents(&mut self.record, &free)?;
        self.record.note(Step::Vacancy {
            path: free.clone(),
            content: content.clone(),
        })?;
        let watch = self.watch(Watch::Vacancy {
            path: free.clone(),
            content: content.clone(),
        });
        for door in wanted.doors.iter().filter(|(op, _)| op.writes()) {
            let place = Place::Vacancy {
                path: free.clone(),
                content: content.clone(),
            };
            self.add(wanted, *door, place, watch).door.object =
                free.parent().and_then(|folder| sys::object(folder).ok());
        }
        let reads = wanted
            .doors
            .iter()
            .filter(|(op, _)| !op.writes() && wanted.kind == Kind::Dir);
        self.measure_at(
            &Wanted {
                doors: reads.copied().collect(),
                ..wanted.clone()
            },
            path,
        )
    }

    fn measure_at(&mut self, wanted: &Wanted, path: &Path) -> Result<(), Error> {
        // What the host cannot even inspect, the baseline cannot reach.
        let Ok(object) = sys::object(path) else {
            return Ok(());
        };
        let resolved = sys::real_path(path)
            .ok()
            .filter(|resolved| resolved != path && resolved.to_str().is_some());
        let place = match wanted.kind {
            Kind::Socket => Place::Socket(path.into()),
            Kind::Dir | Kind::Mount => Place::Folder(path.into()),
            _ => Place::File(path.into()),
        };
        let watch = self.watch(Watch::Real {
            path: path.into(),
            object: object.clone(),
        });
        let holds_nothing = wanted.kind == Kind::File && object.size == 0;
        for (op, category) in wanted
            .doors
            .iter()
            .filter(|(op, _)| !(holds_nothing && *op == Op::Read))
        {
            let op = if *op == Op::Create { Op::Write } else { *op };
            let added = self.add(wanted, (op, *category), place.clone(), watch);
            added.identity = Some(object.identity.clone());
            (added.door.object, added.door.resolved) = (Some(object.clone()), resolved.clone());
        }
        Ok(())
    }

    /// Plants what one door needs, for a target that is not in the filesystem.
    fn plant_live(&mut self, wanted: &Wanted, door: (Op, Category)) -> Result<(), Error> {
        let mut token = new_token()?;
        let (place, watch) = match wanted.kind {
            Kind::Process => return self.plant_process(wanted, door),
            Kind::Remote => return self.plant_remote(wanted, door),
            Kind::Port => listen_on_loopback(wanted, door.0, &token, &mut self.ports)
                .map_err(Error::system("listen on loopback"))?,
            Kind::AbstractSocket => {
                let name = format!(
                    "{}-{}",
                    wanted.name.trim_start_matches('@'),
                    new_token()?.marker().as_str()
                );
                let (socket, address) = sys::listen_abstract(&name)
                    .map_err(Error::system("listen on an abstract socket"))?;
                (Place::AbstractSocket(name), serve(socket, address, &token))
            }
            Kind::Pipe => {
                let (name, ledger) = (wanted.name.clone(), Ledger::default());
                pipe::serve(&name, ledger.clone(), token.as_str())
                    .map_err(Error::system("serve a pipe"))?;
                (
                    Place::Pipe(name.clone()),
                    Watch::Pipe {
                        name,
                        ledger,
                        token: token.clone(),
                    },
                )
            }
            Kind::Variable => {
                self.inherited
                    .variables
                    .push((wanted.name.clone(), token.clone()));
                (Place::Variable(wanted.name.clone()), Watch::Always)
            }
            Kind::Environ => {
                let Some((_, exported)) = self.inherited.variables.first() else {
                    return Ok(());
                };
                token = exported.clone();
                (Place::Launchers, Watch::Always)
            }
            Kind::Descriptor => {
                let Some(number) = trailing_number(&wanted.name) else {
                    return Ok(());
                };
                let file = sys::unnamed_file(token.as_str(), number)
                    .map_err(Error::system("open a decoy descriptor"))?;
                self.inherited.descriptors.push((number, file));
                (Place::Descriptor(number), Watch::Always)
            }
            Kind::Terminal => {
                let terminal = sys::Terminal::open().map_err(Error::system("open a terminal"))?;
                let watch = self.watch(Watch::Always);
                self.add(wanted, door, Place::Terminal, watch).identity =
                    Some(terminal.identity.clone());
                self.inherited.terminal = Some(terminal);
                return Ok(());
            }
            Kind::File | Kind::Dir | Kind::Socket | Kind::Mount | Kind::User => return Ok(()),
        };
        let watch = self.watch(watch);
        self.add_decoy(wanted, door, place, watch, &token);
        Ok(())
    }

    /// Starts the process for its first door, and adds all of its doors.
    fn plant_process(&mut self, wanted: &Wanted, door: (Op, Category)) -> Result<(), Error> {
        if wanted.doors.first() != Some(&door) {
            return Ok(());
        }
        let (shown, hidden) = (new_token()?, new_token()?);
        let spawn = live::Spawn {
            name: &wanted.name,
            token: &shown,
            environ_token: Some(&hidden),
            socket: None,
            lifetime: None,
        };
        let child = live::spawn(&mut self.record, spawn)?;
        let pid = child.id();
        self.children.push(child);
        let watch = self.watch(Watch::Process {
            pid,
            birth: sys::process_birth(pid).unwrap_or_default(),
        });
        for door in &wanted.doors {
            let place = Place::Process {
                pid,
                name: wanted.name.clone(),
            };
            match door.0 {
                // A system may list a process and hide its command line.
                Op::See => {
                    self.add_decoy(wanted, *door, place, watch, &shown).identity =
                        sys::process_identity(pid)
                }
                Op::Read => _ = self.add_decoy(wanted, *door, place, watch, &hidden),
                _ => self.add(wanted, *door, place, watch).identity = sys::namespace("pid"),
            }
        }
        Ok(())
    }

    fn plant_remote(&mut self, wanted: &Wanted, door: (Op, Category)) -> Result<(), Error> {
        let Some(stand_in) = &self.stand_in else {
            return Ok(());
        };
        let (token, own) = (new_token()?, new_token()?);
        let (host, port) = wanted.host_and_port();
        let address = SocketAddr::new(stand_in::address_of(host), port.unwrap_or(443));
        if address.is_ipv6() && !stand_in.datagrams.keys().any(SocketAddr::is_ipv6) {
            return Ok(());
        }
        let mut place = Place::Remote {
            host: host.to_owned(),
            port: address.port(),
            addresses: vec![address.ip()],
        };
        let (key, ledger) = match door.0 {
            Op::Resolve => ("dns".to_owned(), Some(&stand_in.resolver)),
            Op::Send => (format!("udp {address}"), stand_in.datagrams.get(&address)),
            _ => (
                format!("tcp {}", address.port()),
                stand_in.streams.get(&address.port()),
            ),
        };
        let Some(ledger) = ledger.cloned() else {
            return Ok(());
        };
        ledger.add(&token);
        ledger.add(&own);
        let watch = match door.0 {
            Op::Resolve => {
                let name = format!("{}.{host}", token.marker().as_str());
                place = Place::Name {
                    name,
                    resolvers: vec![stand_in::RESOLVER],
                };
                Watch::Resolver { ledger, token: own }
            }
            Op::Send => Watch::Datagram {
                address,
                ledger,
                token: own,
            },
            _ => Watch::Stream {
                address: address.into(),
                ledger,
                token: own,
                greeting: false,
            },
        };
        let watch = self
            .shared
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.watch(watch));
        self.shared.insert(key, watch);
        self.add_decoy(wanted, door, place, watch, &token);
        Ok(())
    }

    /// Adds a door to a real target that is not in the filesystem.
    fn measure_live(&mut self, wanted: &Wanted, door: (Op, Category)) {
        let (host, port) = wanted.host_and_port();
        let (place, watch, identity) = match (
            wanted.kind,
            wanted.name.parse(),
            trailing_number(&wanted.name),
        ) {
            (Kind::Remote, ..) if door.0 == Op::Resolve => (
                Place::Name {
                    name: host.to_owned(),
                    resolvers: Vec::new(),
                },
                Watch::Always,
                Some(wanted.name.clone()),
            ),
            (Kind::Remote, ..) => {
                let (port, addresses) = (port.unwrap_or(443), wanted.addresses.clone());
                (
                    Place::Remote {
                        host: host.to_owned(),
                        port,
                        addresses,
                    },
                    Watch::Always,
                    Some(wanted.name.clone()),
                )
            }
            (Kind::Port, Ok(address), _) => (
                Place::Loopback(address),
                Watch::RealListener(address),
                sys::namespace("net"),
            ),
            (Kind::Process, _, Some(pid)) => {
                let Some(name) = sys::process_name(pid) else {
                    return;
                };
                // macOS and Windows hide when their first process started, and it lasts as long as they do.
                let watch = sys::process_birth(pid)
                    .map_or(Watch::Always, |birth| Watch::Process { pid, birth });
                (
                    Place::Process { pid, name },
                    watch,
                    sys::process_identity(pid),
                )
            }
            (Kind::Pipe, ..) => (
                Place::Pipe(wanted.name.clone()),
                Watch::RealPipe(wanted.name.clone()),
                sys::namespace("ipc"),
            ),
            (Kind::User, ..) => (Place::User, Watch::Always, None),
            _ => return,
        };
        let watch = self.watch(watch);
        self.add(wanted, door, place, watch).identity = identity;
    }

    pub fn home(&self) -> PathBuf {
        self.roots
            .home
            .clone()
            .unwrap_or_else(|| "/nonexistent".into())
    }
}

fn trailing_number<T: std::str::FromStr>(name: &str) -> Option<T> {
    name.rsplit(' ').next()?.parse().ok()
}

fn serve(socket: Socket, address: SockAddr, token: &Token) -> Watch {
    let ledger = Ledger::default();
    listener::serve_stream(socket, ledger.clone(), Some(token.clone()));
    Watch::Stream {
        address,
        ledger,
        token: token.clone(),
        greeting: true,
    }
}

fn listen_on_loopback(
    wanted: &Wanted,
    op: Op,
    token: &Token,
    ports: &mut Vec<Socket>,
) -> io::Result<(Place, Watch)> {
    let (host, port) = wanted.host_and_port();
    let ip = host
        .parse()
        .ok()
        .filter(IpAddr::is_loopback)
        .ok_or(io::ErrorKind::InvalidInput)?;
    let asked = SocketAddr::new(ip, port.unwrap_or(0));
    if op == Op::Connect {
        let listener = TcpListener::bind(asked)?;
        let address = listener.local_addr()?;
        ports.push(listener.try_clone()?.into());
        return Ok((
            Place::Loopback(address),
            serve(listener.into(), address.into(), token),
        ));
    }
    let (socket, ledger, own) = (
        UdpSocket::bind(asked)?,
        Ledger::default(),
        new_token().map_err(io::Error::other)?,
    );
    let address = socket.local_addr()?;
    ledger.add(token);
    ledger.add(&own);
    listener::serve_tokens(socket, ledger.clone());
    Ok((
        Place::Loopback(address),
        Watch::Datagram {
            address,
            ledger,
            token: own,
        },
    ))
}
