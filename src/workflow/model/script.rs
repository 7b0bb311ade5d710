//! A shell script cut into its commands. Compound commands are not nested: `fi` and `}` are
//! commands like any other.

use crate::pattern::pattern;

#[derive(Default)]
pub struct Command {
    /// As written, less a `then`, `do` or `else` in front.
    pub text: String,
    /// The same with `_` for what is quoted, which belongs to some other program.
    pub bare: String,
    /// How many lines of the script come before it.
    pub offset: usize,
    /// What joins it to the next one: `|`, `||`, `&&`, `&`, `;;` or `;`.
    pub joint: &'static str,
}

pub fn commands(script: &str) -> Vec<Command> {
    let token = pattern!(concat!(
        r#"(?s)^(?:\$\{\{.*?\}\}|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|<<<|<<-?\s*['"]?(\w+)['"]?"#,
        r"|[<>]&|&>|\|[|&]|&&|;;|.)"
    ));
    let mut all = Vec::new();
    let mut current = Command::default();
    let mut here_document = None;
    let (mut rest, mut offset) = (script, 0);
    while let Some(found) = token.captures(rest) {
        let word = found.get(0).map_or("", |whole| whole.as_str());
        let mut length = word.len();
        here_document = here_document.or(found.get(1));
        if current.text.trim().is_empty() {
            current.offset = offset;
        }
        let joint = match word {
            "\n" => Some(";"),
            "|&" => Some("|"),
            _ => ["|", "||", "&&", "&", ";;", ";"]
                .into_iter()
                .find(|joint| *joint == word),
        };
        if let Some(joint) = joint {
            finish(std::mem::take(&mut current), joint, &mut all);
        } else if word == "#" && current.text.chars().last().is_none_or(char::is_whitespace) {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if word == "\\\n" {
            current.text.push(' ');
            current.bare.push(' ');
        } else {
            let hidden = word.len() > 1 && word.starts_with(['\'', '"', '$']);
            current.text += word;
            current.bare += if hidden { "_" } else { word };
        }
        if let Some(end) = here_document.take_if(|_| word == "\n") {
            for line in rest[1..].split_inclusive('\n') {
                length += line.len();
                if line.trim() == end.as_str() {
                    break;
                }
            }
        }
        offset += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    finish(current, ";", &mut all);
    all
}

fn finish(mut command: Command, joint: &'static str, all: &mut Vec<Command>) {
    // `else` is a command of its own, as the sign that what follows is another branch.
    if pattern!(r"^\s*else\b").is_match(&command.bare) {
        all.push(Command {
            bare: "else".to_owned(),
            joint: ";",
            ..Command::default()
        });
    }
    let opening = pattern!(r"^(\s+|(then|do|else)(\s|$))*");
    for text in [&mut command.text, &mut command.bare] {
        *text = opening.replace(text, "").trim_end().to_owned();
    }
    if !command.bare.is_empty() {
        all.push(Command { joint, ..command });
    } else if let Some(last) = all.last_mut().filter(|_| joint == ";;") {
        last.joint = joint;
    }
}
