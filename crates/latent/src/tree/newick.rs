//! Reading and writing trees in Newick, without recursion.

use rankwise_core::{Error, Result};

use super::nodes::repeated;
use super::{Node, Tree};

fn is_special(letter: char) -> bool {
    letter.is_whitespace() || "()[]':;,".contains(letter)
}

impl Tree {
    /// The most nodes that [`from_newick`](Self::from_newick) takes. They may nest to any depth.
    pub const MAX_NODES: usize = 2_000_000;

    /// Reads one tree. Names may be quoted, and comments in square brackets are skipped. A number that labels
    /// an inner node is its support.
    pub fn from_newick(text: &str) -> Result<Self> {
        let tree = Self { nodes: Reader { text, rest: text }.nodes()? };
        let twice = repeated(tree.names()).and_then(|[first, _]| tree.names().nth(first));
        match twice {
            Some(name) => Err(Error::Data(format!("two leaves have the name {name:?}"))),
            None => Ok(tree),
        }
    }

    /// The tree in Newick, with support as the labels of inner nodes. Names are quoted where they must be.
    pub fn newick(&self) -> String {
        let mut text = String::new();
        for place in 0..self.nodes.len() {
            if !self.is_leaf(place) {
                text.push('(');
                continue;
            }
            let (mut node, next) = (&self.nodes[place], self.nodes.get(place + 1));
            text += &label(node);
            while let Some(parent) =
                node.parent.filter(|&it| Some(it) != next.and_then(|it| it.parent))
            {
                node = &self.nodes[parent];
                text.extend([")", &label(node)]);
            }
            text.push(if next.is_some() { ',' } else { ';' });
        }
        text
    }
}

fn label(node: &Node) -> String {
    let name = match node.support {
        Some(support) => support.to_string(),
        // Extended Newick gives the other marks a meaning.
        None if node.name.contains(|it| is_special(it) || "\"={}\\".contains(it)) => {
            format!("'{}'", node.name.replace('\'', "''"))
        }
        None => node.name.clone(),
    };
    node.length.map_or_else(|| name.clone(), |length| format!("{name}:{length}"))
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn nodes(mut self) -> Result<Vec<Node>> {
        let (mut nodes, mut open) = (Vec::new(), None);
        loop {
            if nodes.len() == Tree::MAX_NODES {
                return Err(self.fault(&format!("a tree may have at most {} nodes", nodes.len())));
            }
            let mut current = nodes.len();
            nodes.push(Node { parent: open, ..Node::default() });
            if self.take('(')? {
                open = Some(current);
                continue;
            }
            nodes[current].name = self.name()?;
            if nodes[current].name.is_empty() {
                return Err(self.fault("expected the name of a leaf, or '('"));
            }
            loop {
                nodes[current].length = self.length()?;
                let Some(parent) = open else { return self.end().map(|()| nodes) };
                if self.take(',')? {
                    break;
                } else if self.rest.is_empty() || self.rest.starts_with(';') {
                    return Err(self.fault("the tree ends before every '(' is closed"));
                } else if !self.take(')')? {
                    return Err(
                        self.fault("expected ',' or ')'; a name with spaces needs 'quotes'")
                    );
                }
                (current, open) = (parent, nodes[parent].parent);
                let label = self.name()?;
                match finite(&label) {
                    Some(support) => nodes[current].support = Some(support),
                    None => nodes[current].name = label,
                }
            }
        }
    }

    fn end(&mut self) -> Result<()> {
        let is_closed = self.take(';')?;
        self.skip()?;
        match (self.rest, is_closed) {
            ("", _) => Ok(()),
            (_, true) => Err(self.fault("more follows the tree's ';', but only one tree is read")),
            (_, false) => Err(self.fault("expected the ';' that ends a tree in Newick")),
        }
    }

    fn name(&mut self) -> Result<String> {
        if !self.take('\'')? {
            return Ok(self.word().into());
        }
        let mut name = String::new();
        loop {
            let parts = self.rest.split_once('\'');
            let (piece, rest) = parts.ok_or_else(|| self.fault("this quote is never closed"))?;
            name += piece;
            self.rest = rest.strip_prefix('\'').unwrap_or(rest);
            if !rest.starts_with('\'') {
                return Ok(name);
            }
            name.push('\'');
        }
    }

    fn length(&mut self) -> Result<Option<f64>> {
        if !self.take(':')? {
            return Ok(None);
        }
        self.skip()?;
        finite(self.word()).map(Some).ok_or_else(|| self.fault("a branch length must be a number"))
    }

    fn word(&mut self) -> &'a str {
        let (word, rest) =
            self.rest.split_at(self.rest.find(is_special).unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    /// Passes this mark if it comes next.
    fn take(&mut self, mark: char) -> Result<bool> {
        self.skip()?;
        Ok(self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some())
    }

    /// Passes white space and comments, which may nest.
    fn skip(&mut self) -> Result<()> {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('[') {
            let mut depth = 0;
            let end = self.rest.find(|letter| {
                depth += i64::from(letter == '[') - i64::from(letter == ']');
                depth == 0
            });
            let end = end.ok_or_else(|| self.fault("this comment is never closed"))?;
            self.rest = self.rest[end + 1..].trim_start();
        }
        Ok(())
    }

    fn fault(&self, fault: &str) -> Error {
        let read = &self.text[..self.text.len() - self.rest.len()];
        let column = read.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
        Error::Data(format!("line {}, column {column}: {fault}", read.matches('\n').count() + 1))
    }
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
