use super::*;
use schema::frame::{self, FrameError};
use schema::secrets::{self, Redactor};
use schema::text::{self, TextError};

variants!(FrameError: Missing, Incomplete { .. }, Damaged);
literal!(FrameError::Incomplete {
    found: usize,
    total: usize
});
implement!([StdError + Send + Sync + PartialEq] for FrameError);
const _: fn(&[u8]) -> String = frame::encode;
const _: fn(&str) -> Result<String, FrameError> = frame::decode;
const _: fn(&str) -> String = frame::strip;

variants!(TextError: Io(io::Error), TooLarge(u64), BadUtf16, BadUtf8(usize));
implement!([StdError + Send + Sync + From<io::Error>] for TextError);
const _: fn(&Path, u64) -> Result<String, TextError> = text::read;
const _: fn(Vec<u8>) -> Result<String, TextError> = text::decode;
const _: fn(&str) -> Cow<'_, str> = text::printable;
const _: fn(&[String]) -> String = text::shell_line;
const _: fn(&[&'static str]) -> String = text::shell_line;

const _: &str = secrets::REDACTED;
const _: fn(&str) -> Option<&'static str> = secrets::kind_of_value;
const _: fn(&str, &str) -> Option<&'static str> = secrets::kind_of_variable;
const _: fn(&str) -> bool = secrets::is_secret_name;
const _: fn(&str) -> String = secrets::redact_urls;
const _: fn() -> Redactor = Redactor::default;
const _: fn(Vec<(String, String)>) -> Redactor = Redactor::knowing;
const _: fn() -> Redactor = Redactor::from_environment;
const _: fn(&Redactor, &[String]) -> Vec<String> = Redactor::words;
const _: fn(&Redactor, &str) -> String = Redactor::text;
