//! A Python or shell script as statements, with its paths written out.

use std::collections::HashMap;
use std::path::Path;

use regex_lite::Captures;

use crate::pattern::pattern;

const LONGEST_PATH: usize = 255;

/// One line for each statement, with `"` for every quote. Comments, docstrings and messages are
/// left out, since a file that they name is not one that the script writes.
pub fn statements(source: &str) -> Vec<String> {
    let token = pattern!(concat!(
        r#"(?s)(#[^\n]*|\\\n|""".*?"""|'''.*?''')"#,
        r#"|[rf]{0,2}(?:"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)')|\w+|."#
    ));
    let (mut code, mut depth) = (String::new(), 0_usize);
    for found in token.captures_iter(source) {
        match (&found[0], found.get(2).or(found.get(3))) {
            (_, Some(text)) if text.as_str().contains([' ', '"', '\n']) => code += "\"\"",
            (_, Some(text)) => code += &format!("\"{}\"", text.as_str()),
            ("\n" | ";", _) => code.push(if depth == 0 { '\n' } else { ' ' }),
            _ if found.get(1).is_some() => code.push(' '),
            (word, _) => {
                depth = (depth + usize::from(word == "(")).saturating_sub(usize::from(word == ")"));
                code += word;
            }
        }
    }
    code.lines().map(|line| line.trim().to_owned()).collect()
}

/// The statements with each path as one string: `open(OUT / "a.csv")` is `open("out/a.csv")`.
/// A part of a string that cannot be known is `*`.
pub fn with_paths(script: &str, statements: &[String]) -> Vec<String> {
    let folder = Path::new(script).parent().and_then(Path::to_str);
    let folder = folder.filter(|it| !it.is_empty()).unwrap_or(".");
    let own_folder = pattern!(concat!(
        r"Path\(__file__\)(\.\w+\(\))?\.parent\b",
        r"|os\.path\.dirname\((__file__|[\w.]+\(__file__\))\)"
    ));
    let mut values = HashMap::new();
    let resolve = |statement: &String| {
        // A function's parameter hides a variable of the same name.
        if statement.starts_with("def ") {
            for parameter in pattern!(r"[(,]\s*(\w+)").captures_iter(statement) {
                values.remove(&parameter[1]);
            }
        }
        let text = own_folder.replace_all(statement, |_: &Captures<'_>| format!("\"{folder}\""));
        let text = joined(&substituted(&text, &values, script.ends_with(".sh")));
        if let Some((name, value)) = assignment(&text) {
            match value.filter(|it| it.len() <= LONGEST_PATH) {
                Some(value) => values.insert(name, value.to_owned()),
                None => values.remove(&name),
            };
        }
        text
    };
    statements.iter().map(resolve).collect()
}

fn substituted(text: &str, values: &HashMap<String, String>, is_shell: bool) -> String {
    let placeholder = pattern!(r"\$?\{([\w.]*)(?::-([^{}]*)|:[^{}]*)?\}|\$(\w+)");
    let text = placeholder.replace_all(text, |found: &Captures<'_>| {
        let value = (found.get(1).or(found.get(3))).and_then(|it| values.get(it.as_str()));
        let default = found.get(2).map_or("*", |it| it.as_str());
        value.map_or(default, String::as_str).to_owned()
    });
    let word = match is_shell {
        true => pattern!(r#""[^"]*"|([\w*./-]+\.\w+\b|/[\w*./-]+)|=([\w./-]+)$"#),
        false => pattern!(r#""[^"]*"|\.\w+|\w+ ?=|((?:args\.|self\.)?\w+)"#),
    };
    let quoted = word.replace_all(&text, |found: &Captures<'_>| {
        match (found.get(1).map(|it| it.as_str()), found.get(2)) {
            (_, Some(value)) => format!("=\"{}\"", value.as_str()),
            (Some(path), _) if is_shell => format!("\"{path}\""),
            (Some(name), _) if values.contains_key(name) => format!("\"{}\"", values[name]),
            _ => found[0].to_owned(),
        }
    });
    quoted.into_owned()
}

/// Works out each expression that builds a path from strings.
fn joined(text: &str) -> String {
    let rules = [
        (pattern!(r#"\b(?:[\w.]*Path|str)\(("[^"]*")\)"#), "$1"),
        (pattern!(r#""\.(?:resolve|absolute|expanduser)\(\)"#), "\""),
        (
            pattern!(r#"os\.(?:getenv|environ\.get)\("\w+",("[^"]*")\)"#),
            "$1",
        ),
        (pattern!(r#"\b(Path|join)\("([^"]*)",""#), "$1(\"$2/"),
        (pattern!(r#"\b(?:[\w.]+\.)?join\(("[^"]*")\)"#), "$1"),
        (pattern!(r#""\.joinpath\("([^"]*)"\)"#), "/$1\""),
        (pattern!(r#"([\w*./-])"/"([\w*.])"#), "$1/$2"),
        (pattern!(r#"([\w*./-])"\+?"([\w*./-])"#), "$1$2"),
        (pattern!(r#"(^|[^\w)\]])\(("[^"]*")\)"#), "$1$2"),
        // What is left has a part that is not known, as in `folder + "/a.csv"`.
        (pattern!(r#""\+[\w.]+\+""#), "*"),
        (pattern!(r#"\+"([\w./-])"#), "+\"*$1"),
        (pattern!(r#"\b[\w.]*join\([\w.\[\]]+,""#), "join(\""),
    ];
    let tight = pattern!(r"\s*([(),=+/<>])\s*").replace_all(text, "$1");
    let mut text = tight.replace(",)", ")");
    while let Some((rule, result)) = rules.iter().find(|(rule, _)| rule.is_match(&text)) {
        text = rule.replace_all(&text, *result).into_owned();
    }
    text
}

/// The variable or option that a statement sets, and its value if that ends in a string.
fn assignment(text: &str) -> Option<(String, Option<&str>)> {
    let option = pattern!(r#"add_argument\(.*?"--([\w-]+)".*\bdefault="([^"]*)""#);
    let variable = pattern!(r#"^(?:export )?([\w.]+)(?::[^=]+)?=(?:(?:.*[/+])?"([^"]*)"$)?"#);
    let (prefix, found) = match option.captures(text) {
        Some(found) => ("args.", found),
        None => ("", variable.captures(text)?),
    };
    let name = format!("{prefix}{}", found[1].replace('-', "_"));
    Some((name, found.get(2).map(|it| it.as_str())))
}
