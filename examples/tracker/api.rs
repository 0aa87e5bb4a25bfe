//! The routes, and the status of each kind of error. A real service takes the tenant from the caller's credentials.

use std::collections::BTreeSet;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use dynamo_entity::prelude::*;
use dynamo_entity::{Cursor, ErrorKind, Page};
use jiff::Timestamp;
use serde::Deserialize;
use uuid::Uuid;

use crate::design::{Event, Issue, Project, Status, Tracker, User};

type Db = State<Table<Tracker>>;
type Reply<T> = Result<Json<T>, Failure>;
type ProjectPath = Path<(String, String)>;
type IssuePath = Path<(String, String, u32)>;

pub fn router(table: Table<Tracker>) -> Router {
    Router::new()
        .route("/{tenant}/users", post(sign_up))
        .route("/{tenant}/audit", get(audit))
        .route("/{tenant}/projects/{project}", post(add_project))
        .route("/{tenant}/projects/{project}/board", get(board))
        .route("/{tenant}/projects/{project}/issues", post(open).get(list))
        .route("/{tenant}/projects/{project}/issues/{number}", get(show).patch(edit))
        .route("/{tenant}/projects/{project}/issues/{number}/votes", post(vote))
        .route("/{tenant}/projects/{project}/issues/{number}/labels", post(label))
        .with_state(table)
}

#[derive(Deserialize)]
struct NewUser {
    email: String,
}

async fn sign_up(State(db): Db, Path(tenant): Path<String>, Json(new): Json<NewUser>) -> Reply<User> {
    let user = User { tenant, id: Uuid::new_v4(), email: new.email };
    user.create().send(&db).await?;
    Ok(Json(user))
}

async fn add_project(State(db): Db, Path((tenant, name)): ProjectPath) -> Reply<Project> {
    Ok(Json(Project { tenant, name, last_number: 0 }.create().returning_new().send(&db).await?))
}

#[derive(Deserialize)]
struct NewIssue {
    title: String,
}

/// A failure between the two writes skips a number. No number is given twice.
async fn open(State(db): Db, Path((tenant, project)): ProjectPath, Json(new): Json<NewIssue>) -> Reply<u32> {
    let next = Project::update(&tenant, &project).add(|p| p.last_number, 1).returning_new();
    let number = next.send(&db).await?.last_number;

    let event = Event::new(&tenant, format!("opened {project}-{number}"));
    let issue = Issue {
        tenant,
        project,
        number,
        title: new.title,
        labels: BTreeSet::new(),
        status: Status::Open,
        score: 0,
        version: 0,
        created: Timestamp::default(),
    };
    Transaction::new().with(issue.create()).with(event.create()).send(&db).await?;
    Ok(Json(number))
}

async fn show(State(db): Db, Path((tenant, project, number)): IssuePath) -> Reply<Issue> {
    Issue::get(tenant, project, number).consistent().send(&db).await?.map(Json).ok_or(Failure(StatusCode::NOT_FOUND))
}

#[derive(Deserialize)]
struct Search {
    status: Option<Status>,
    label: Option<String>,
    size: usize,
    after: Option<Cursor>,
}

async fn list(State(db): Db, Path((tenant, project)): ProjectPath, Query(search): Query<Search>) -> Reply<Page<Issue>> {
    let mut query = Issue::query(tenant, project).descending().after(search.after).read_at_most(500);
    if let Some(status) = search.status {
        query = query.filter(|i| i.status.eq(status));
    }
    if let Some(label) = search.label {
        query = query.filter(|i| i.labels.contains(label));
    }
    Ok(Json(query.page(&db, search.size.clamp(1, 100)).await?))
}

#[derive(Deserialize)]
struct Edit {
    version: u64,
    title: Option<String>,
    status: Option<Status>,
}

async fn edit(State(db): Db, Path((tenant, project, number)): IssuePath, Json(edit): Json<Edit>) -> Reply<()> {
    let mut update = Issue::update(&tenant, &project, number).if_version(edit.version);
    if let Some(title) = edit.title {
        update = update.set(|i| i.title, title);
    }
    if let Some(status) = edit.status {
        update = update.set(|i| i.status, status);
    }
    let event = Event::new(&tenant, format!("edited {project}-{number}"));
    Transaction::new().with(update).with(event.create()).send(&db).await?;
    Ok(Json(()))
}

async fn label(State(db): Db, Path((tenant, project, number)): IssuePath, Json(label): Json<String>) -> Reply<()> {
    Issue::update(tenant, project, number).add_members(|i| i.labels, [label]).send(&db).await?;
    Ok(Json(()))
}

async fn vote(State(db): Db, Path((tenant, project, number)): IssuePath, Json(points): Json<i32>) -> Reply<i32> {
    let vote = Issue::update(tenant, project, number).add(|i| i.score, points).returning_new();
    Ok(Json(vote.send(&db).await?.score))
}

async fn board(State(db): Db, Path((tenant, project)): ProjectPath) -> Reply<Vec<Issue>> {
    Ok(Json(Issue::board(tenant, project).descending().take(20).all(&db).await?))
}

async fn audit(State(db): Db, Path(tenant): Path<String>) -> Reply<Vec<Event>> {
    Ok(Json(Event::query(tenant).descending().take(20).all(&db).await?))
}

struct Failure(StatusCode);

impl From<dynamo_entity::Error> for Failure {
    fn from(error: dynamo_entity::Error) -> Self {
        // The message names keys, so it is for the log and not for the caller.
        println!("  log: {error}");
        Self(match error.kind() {
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::AlreadyExists | ErrorKind::UniqueTaken | ErrorKind::VersionConflict => StatusCode::CONFLICT,
            ErrorKind::InvalidKey | ErrorKind::InvalidCursor | ErrorKind::OutOfRange | ErrorKind::TooLarge => {
                StatusCode::BAD_REQUEST
            }
            ErrorKind::Contended | ErrorKind::Throttled => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        })
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}
