//! Whose help a page is.

/// What is known about a page before it is read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PageContext<'a> {
    /// The program's name.
    pub program: &'a str,
    /// The names that lead to the command, from the program on.
    pub path: &'a [String],
    /// The command's other names.
    pub aliases: &'a [String],
}

impl PageContext<'_> {
    /// A plug-in calls itself `git lfs` where its program is `git-lfs`.
    pub(crate) fn with_one_word_name(&self, text: &str) -> String {
        match self.program.split_once('-') {
            Some((host, name)) => {
                text.replace(&format!("{host} {name} "), &format!("{} ", self.program))
            }
            None => text.into(),
        }
    }

    /// Whether `word` is the program's name, or a path to it.
    pub(crate) fn is_program(&self, word: &str) -> bool {
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
        name == self.program || name.rsplit_once('.').is_some_and(|(stem, _)| stem == self.program)
    }
}
