//! Which module has each kind of target.

use schema::registry::Kind;

use super::{file, folder, inherited, mount, pipe, port, process, remote, socket, user};
use crate::planter::DecoyKind;

pub fn kind_of(kind: Kind) -> &'static dyn DecoyKind {
    match kind {
        Kind::File => &file::File,
        Kind::Dir => &folder::Folder,
        Kind::Mount => &mount::Mount,
        Kind::Socket => &socket::Socket,
        Kind::AbstractSocket => &socket::AbstractSocket,
        Kind::Pipe => &pipe::Pipe,
        Kind::Port => &port::Port,
        Kind::Remote => &remote::Remote,
        Kind::Process => &process::Process,
        Kind::Variable => &inherited::Variable,
        Kind::Environ => &inherited::Launchers,
        Kind::Descriptor => &inherited::Descriptor,
        Kind::Terminal => &inherited::Terminal,
        Kind::User => &user::User,
    }
}
