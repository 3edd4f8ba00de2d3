//! The ways to join the words of a name.

/// The lower-case ASCII words of `text`, which may be in kebab-case or camelCase, joined by `_`.
pub(crate) fn snake_case(text: &str) -> String {
    let mut name = String::with_capacity(text.len());
    let mut previous = '_';
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            let starts_word = !previous.is_ascii_alphanumeric()
                || (previous.is_ascii_lowercase() && c.is_ascii_uppercase());
            if starts_word && !name.is_empty() {
                name.push('_');
            }
            name.push(c.to_ascii_lowercase());
        }
        previous = c;
    }
    name
}

pub(crate) fn camel_case(snake: &str) -> String {
    let mut words = snake.split('_');
    let mut name = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}
