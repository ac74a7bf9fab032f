"""The journal in PostgreSQL. psycopg is imported only once a database is named."""
