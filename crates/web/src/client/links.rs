//! Fetches a profile that a link names.

use wasm_bindgen::UnwrapThrowExt;
use web_sys::{AbortController, Blob, File};

use super::Client;
use crate::host;

impl Client {
    /// Downloads `url` as a file. Returns `None` if that was cancelled or, after an alert, if it failed.
    pub(super) async fn fetch(&self, url: &str) -> Option<File> {
        let name = name_in(url);
        self.announce(name.to_owned(), 0.0)?;
        let controller = AbortController::new().unwrap_throw();
        let download = host::download(url, &controller.signal());
        self.opening.borrow_mut().download = Some(controller);
        let result = host::settled::<Blob>(download).await;
        self.opening.borrow_mut().download.take()?;
        let error = match result {
            Ok(blob) => return Some(host::file(&blob, name, None)),
            Err(error) => error,
        };
        self.alert(explain(url, &String::from(error.name()), &String::from(error.message())));
        None
    }
}

/// What to call the file at `url`: the last part of its path.
fn name_in(url: &str) -> &str {
    let path = url.split(['?', '#']).next().unwrap_or(url);
    path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(url)
}

/// Explains a failed download from its error's name and message. A browser does not let a page tell
/// a server that is down from one that forbids the request.
fn explain(url: &str, error: &str, message: &str) -> String {
    match error {
        "RangeError" => format!("{url}: the server answered {message}. Check the link."),
        _ => format!(
            "{url}: the browser could not fetch it. Either the server cannot be reached, or it \
             does not let other sites read it (CORS: it must send Access-Control-Allow-Origin). \
             Use the file's raw address, publish it beside this page, or download it and drop it here."
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_download_is_named_after_its_path() {
        assert_eq!(name_in("https://example.org/runs/a.txt?key=x/y#z"), "a.txt");
        assert_eq!(name_in("https://example.org/runs/"), "runs");
    }

    #[test]
    fn only_a_failure_without_an_answer_suggests_cors() {
        assert_eq!(
            explain("a", "RangeError", "404"),
            "a: the server answered 404. Check the link."
        );
        assert!(explain("a", "TypeError", "Failed to fetch").contains("CORS"));
    }
}
