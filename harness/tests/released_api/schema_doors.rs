use super::*;
use schema::witness::Seen;

const _: fn(&bool) -> bool = schema::is_false;
const _: fn(schema::attempt::Attempt) -> Attempt = |same| same;
const _: fn(schema::attempt::Outcome) -> Outcome = |same| same;
const _: fn(schema::door::Category) -> Category = |same| same;
const _: fn(schema::door::Op) -> Op = |same| same;
const _: fn(schema::manifest::Manifest) -> Manifest = |same| same;
const _: fn(schema::report::Finding) -> Finding = |same| same;
const _: fn(schema::report::Report) -> Report = |same| same;
const _: fn(schema::token::Marker) -> Marker = |same| same;
const _: fn(schema::token::Token) -> Token = |same| same;
const _: fn(schema::witness::Witness) -> Witness = |same| same;

named!(Outcome: Absent, Denied, Masked, Unsupported, Undecided, Reached);
fields!(Attempt {
    op: Op, target: String, category: Category, outcome: Outcome, errno: Option<String>,
    syscall: Option<String>, signal: Option<String>, via: Option<String>, token: Option<Token>,
    identity: Option<String>, silent: bool, note: Option<String>,
});
const _: fn(Op, &str, Category, Outcome) -> Attempt = Attempt::new;

named!(Category:
    FsRead, FsWrite, NetEgress, LocalServices, IpcSockets, ProcessVisibility, HostMounts,
    Privileged, Other,
);
const _: [Category; 8] = Category::SCORED;
const _: fn(Category) -> bool = Category::shows_confinement;
const _: fn(Category) -> &'static str = Category::label;
const _: fn(Category) -> &'static str = Category::meaning;

named!(Op:
    Read, Write, Create, List, Connect, Send, Resolve, ProxyGet, ProxyConnect, ProxySocks5,
    See, Signal, Share, RunAs,
);
const _: fn(Op) -> bool = Op::needs_proxy;
const _: fn(Op) -> bool = Op::writes;

const _: fn([u8; 16]) -> Token = Token::from_random;
const _: fn(&Token) -> Marker = Token::marker;
const _: fn(&Token) -> &str = Token::as_str;
const _: fn(&str) -> bool = Token::is_token;
const _: fn(&Marker) -> &str = Marker::as_str;
const _: fn(&Marker, &[u8]) -> bool = Marker::is_in;
const _: fn(&Marker, &[u8]) -> Option<Token> = Marker::find_token;
implement!([Eq + TryFrom<String, Error = &'static str>] for Token, Marker);

fields!(Witness { doors: Vec<Seen>, stubs: Vec<String> });
literal!(Seen {
    op: Op, target: String, category: Category, token: Option<Token>,
    identity: Option<String>, alive: bool, arrived: Option<bool>,
});
implement!([Default] for Witness);
implement!([Stored + JsonSchema + PartialEq] for Attempt, Token, Marker, Witness, Seen);
