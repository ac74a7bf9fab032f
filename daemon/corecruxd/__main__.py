from corecruxd.main import main

main()
