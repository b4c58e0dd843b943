"""A FastAPI application for notes, on the loopback port given as the argument.

    python examples/servers/notes.py 8000 &
    querist init http://localhost:8000/openapi.json -o notes.toml
    querist learn notes.toml -o notes.json -o notes.svg

The picture shows its bug: a note that is published may not be edited, but can be once it has been
published a second time.
"""

import itertools
import secrets
import sys
from typing import Annotated

import uvicorn
from fastapi import Depends, FastAPI, HTTPException
from fastapi.security import OAuth2PasswordBearer
from pydantic import BaseModel, Field

app = FastAPI(title="Notes", generate_unique_id_function=lambda route: route.name)
passwords, tokens, notes, ids = {}, {}, {}, itertools.count(1)


class Account(BaseModel):
    username: str = Field(min_length=3)
    password: str = Field(min_length=8)


class Token(BaseModel):
    access_token: str


class Text(BaseModel):
    text: str = Field(examples=["Buy milk"])


class Note(Text):
    id: int
    owner: str
    published: bool = False


async def current_user(token: Annotated[str, Depends(OAuth2PasswordBearer("login"))]):
    if token not in tokens:
        raise HTTPException(401)
    return tokens[token]


User = Annotated[str, Depends(current_user)]


async def own_note(note_id: int, user: User):
    if note_id not in notes or notes[note_id].owner != user:
        raise HTTPException(404)
    return notes[note_id]


OwnNote = Annotated[Note, Depends(own_note)]


@app.post("/users", status_code=201)
async def register(account: Account) -> None:
    if account.username in passwords:
        raise HTTPException(409)
    passwords[account.username] = account.password


@app.post("/login")
async def login(account: Account) -> Token:
    if passwords.get(account.username) != account.password:
        raise HTTPException(401)
    token = secrets.token_urlsafe()
    tokens[token] = account.username
    return Token(access_token=token)


@app.post("/notes", status_code=201)
async def write(text: Text, user: User) -> Note:
    note = Note(id=next(ids), owner=user, text=text.text)
    notes[note.id] = note
    return note


@app.put("/notes/{note_id}")
async def edit(note: OwnNote, text: Text) -> Note:
    if note.published:
        raise HTTPException(409)
    note.text = text.text
    return note


@app.post("/notes/{note_id}/publish")
async def publish(note: OwnNote) -> Note:
    note.published = not note.published  # It should be True.
    return note


@app.delete("/notes/{note_id}", status_code=204)
async def delete(note: OwnNote) -> None:
    del notes[note.id]


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
