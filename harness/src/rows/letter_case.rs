//! Lets a row file have its keys and names in any letter case.

use anyhow::{Result, ensure};
use toml::{Table, Value};

/// Keys whose values are names.
const NAMES: [&str; 7] = ["kind", "os", "tested", "tool", "needs", "extends", "reason"];

/// `table`, with every key and name in lower case.
pub fn fold(table: &Table) -> Result<Table> {
    let mut folded = Table::new();
    for (key, value) in table {
        let key = key.to_lowercase();
        ensure!(!folded.contains_key(&key), "`{key}` is given twice");
        let value = fold_value(value, NAMES.contains(&key.as_str()))?;
        folded.insert(key, value);
    }
    Ok(folded)
}

fn fold_value(value: &Value, is_name: bool) -> Result<Value> {
    match value {
        Value::String(text) if is_name => Ok(text.trim().to_lowercase().into()),
        Value::Array(items) => {
            let folded = items.iter().map(|item| fold_value(item, is_name));
            Ok(Value::Array(folded.collect::<Result<_>>()?))
        }
        Value::Table(table) => Ok(fold(table)?.into()),
        other => Ok(other.clone()),
    }
}
