//! Why a worker stopped, and what to tell the user.

/// Why a worker will not answer.
#[derive(Clone, Debug, PartialEq)]
pub enum WorkerError {
    /// The page stopped it.
    Cancelled,
    OutOfMemory,
    Crashed(String),
    /// Its code could not be fetched.
    NeverStarted(String),
}

impl WorkerError {
    /// Classifies the message of a worker's `error` event. A panic reports itself before it traps,
    /// so a trap on its own means that an allocation failed.
    pub fn from_trap(message: String) -> Self {
        let is_memory =
            ["unreachable", "memory", "allocation"].iter().any(|word| message.contains(word));
        if is_memory { Self::OutOfMemory } else { Self::Crashed(message) }
    }

    /// Classifies the message of a panic.
    pub fn from_panic(message: String) -> Self {
        if message.contains("capacity overflow") {
            Self::OutOfMemory
        } else {
            Self::Crashed(message)
        }
    }

    /// Tells the user the cause, and what to do next.
    pub fn explain(&self) -> String {
        match self {
            Self::Cancelled => "it was cancelled.".to_owned(),
            Self::OutOfMemory => {
                "the browser ran out of memory. Close other profiles, or use the callsight command."
                    .to_owned()
            }
            Self::Crashed(reason) => format!(
                "the worker crashed ({reason}). Try again; if it repeats, please report it."
            ),
            Self::NeverStarted(reason) => format!(
                "a part of Callsight could not be loaded ({reason}). Check the connection and try again."
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_memory_is_told_from_a_crash() {
        for message in ["RuntimeError: unreachable", "RangeError: Array buffer allocation failed"] {
            assert_eq!(WorkerError::from_trap(message.into()), WorkerError::OutOfMemory);
        }
        assert_eq!(WorkerError::from_panic("capacity overflow".into()), WorkerError::OutOfMemory);
        assert!(
            WorkerError::from_trap("it was stopped".into())
                .explain()
                .contains("crashed (it was stopped)")
        );
        assert!(
            WorkerError::from_panic("entered unreachable code".into())
                .explain()
                .contains("crashed")
        );
    }
}
