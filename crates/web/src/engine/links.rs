//! Fetches a profile that a link names.

use wasm_bindgen::UnwrapThrowExt;
use web_sys::{AbortController, Blob, File};

use super::Engine;
use crate::host;
use crate::state::{Action, Loading};

impl Engine {
    /// `None` if cancelled; `Some(None)` if it failed, which is reported.
    pub(super) async fn fetch(&self, url: &str) -> Option<Option<File>> {
        let path = url.split(['?', '#']).next().unwrap_or(url);
        let name = path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(url);
        self.dispatch.emit(Action::Loading(Some(Loading {
            name: name.to_owned(),
            size: 0.0,
            read: 0.0,
        })));
        let controller = AbortController::new().unwrap_throw();
        let download = host::download(url, &controller.signal());
        self.opening.borrow_mut().download = Some(controller);
        let result = host::settled::<Blob>(download).await;
        self.opening.borrow_mut().download.take()?;
        let error = match result {
            Ok(blob) => return Some(Some(host::file(&blob, name))),
            Err(error) => error,
        };
        self.alert(match String::from(error.name()).as_str() {
            "RangeError" => format!("{url}: the server answered {}. Check the link.", String::from(error.message())),
            _ => format!(
                "{url}: the browser could not fetch it. Either the server cannot be reached, or it \
                 does not let other sites read it (CORS: it must send Access-Control-Allow-Origin). \
                 Use the file's raw address, publish it beside this page, or download it and drop it here."
            ),
        });
        Some(None)
    }
}
