//! Guesses the next frame of a stack from the one before it.
//!
//! A function has few usual callers and callees. Comparing their text with the input is quicker than
//! finding where the next frame ends and hashing it.

use callsight_profile::same_bytes;

/// How many followers of each frame are remembered.
const KEPT: usize = 4;

#[derive(Clone, Copy)]
struct Follower {
    id: u32,
    /// The length of its text, which rules out most wrong guesses before that is looked at.
    length: u32,
}

/// Per frame, the last few that were new after it. Frames have small ids.
#[derive(Default)]
pub struct Followers(Vec<[Follower; KEPT]>);

impl Followers {
    /// The id and length of the follower of `before` that `input` starts with, up to the byte `end`.
    #[inline(always)]
    pub fn guess<'a>(
        &self,
        before: u32,
        input: &[u8],
        end: u8,
        text_of: impl Fn(u32) -> &'a [u8],
    ) -> Option<(u32, usize)> {
        self.0.get(before as usize)?.iter().find_map(|&Follower { id, length }| {
            let length = length as usize;
            (input.get(length) == Some(&end) && same_bytes(&input[..length], text_of(id)))
                .then_some((id, length))
        })
    }

    /// Notes that the frame `id`, whose text has this length, came after `before` and was not guessed.
    #[inline]
    pub fn note(&mut self, before: u32, id: u32, length: usize) {
        if self.0.len() <= before as usize {
            self.0.resize(before as usize + 1, [Follower { id: 0, length: u32::MAX }; KEPT]);
        }
        let [first, second, third, _] = self.0[before as usize];
        self.0[before as usize] = [Follower { id, length: length as u32 }, first, second, third];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_recent_follower_is_guessed() {
        let texts = ["main", "solve", "solver", "spill", "a", "b"];
        let mut followers = Followers::default();
        (1..6).for_each(|id| followers.note(0, id, texts[id as usize].len()));
        let guess = |before, input: &str| {
            followers.guess(before, input.as_bytes(), b';', |id| texts[id as usize].as_bytes())
        };
        assert_eq!([guess(0, "solver;a;"), guess(0, "b;")], [Some((2, 6)), Some((5, 1))]);
        assert_eq!(
            [guess(0, "solve;"), guess(0, "spilt;"), guess(0, "b"), guess(1, "b;")],
            [None; 4]
        );
    }
}
