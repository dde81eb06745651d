//! Fresh tokens.

use schema::Token;

use crate::error::Error;

/// A fresh random token.
pub fn new_token() -> Result<Token, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| Error::Random(error.to_string()))?;
    Ok(Token::from_random(bytes))
}

/// A hidden file name that nothing else has, and that is recognisably ours.
pub fn scratch_name() -> Result<String, Error> {
    Ok(format!(".{}", new_token()?.marker().as_str()))
}
